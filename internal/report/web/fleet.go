package web

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/headroom/headroom/internal/engine/status"
)

const fleetPageSize = 50

type fleetView struct {
	Search search
	Rows   []subject
	Pager  pager

	// These are of all that the search finds.
	Objects, WithProblems, Changing int
	Current, Desired                int
}

func (p *Page) fleet(w http.ResponseWriter, r *http.Request) {
	v, statuses := fleetView{Search: searchOf(r)}, p.scaler.Ask("", "")
	rows := make([]subject, 0, len(statuses))
	for _, triggers := range byObject(statuses) {
		if !slices.ContainsFunc(triggers, v.Search.findsObject) {
			continue
		}
		worst, desired := status.Calm, 0
		for _, s := range triggers {
			row := describe(s)
			rows, worst, desired = append(rows, row), min(worst, row.Health.State.Severity()), max(desired, wanted(s))
		}
		v.Objects, v.Current, v.Desired = v.Objects+1, v.Current+triggers[0].Observation.Target.Replicas, v.Desired+desired
		if worst <= status.Warning {
			v.WithProblems++
		} else if worst == status.Busy {
			v.Changing++
		}
	}
	slices.SortStableFunc(rows, func(a, b subject) int { return cmp.Compare(a.Health.State.Severity(), b.Health.State.Severity()) })
	v.Rows, v.Pager = paged(r, rows, fleetPageSize)
	p.render(w, r, http.StatusOK, "fleet", v)
}
