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
	Stale  bool

	// These are of all that the search finds.
	Objects, WithProblems, Changing, Overridden int
	Current, Desired                            int
}

func (p *Page) fleet(w http.ResponseWriter, r *http.Request) {
	v, statuses := fleetView{Search: searchOf(r)}, p.scaler.Ask("", "")
	rows := make([]subject, 0, len(statuses))
	for _, o := range status.ByObject(statuses) {
		if !v.Search.findsObject(o) {
			continue
		}
		row := describeObject(o)
		rows, v.Stale = append(rows, row), v.Stale || row.Observation.Target.Stale
		v.Objects, v.Current, v.Desired = v.Objects+1, v.Current+o.Current(), v.Desired+row.To
		if severity := row.Health.State.Severity(); severity <= status.Warning {
			v.WithProblems++
		} else if severity == status.Busy && row.Health.State != status.Overridden {
			v.Changing++
		}
		if len(row.Decision.Overrides) > 0 {
			v.Overridden++
		}
	}
	slices.SortStableFunc(rows, func(a, b subject) int { return cmp.Compare(a.Health.State.Severity(), b.Health.State.Severity()) })
	v.Rows, v.Pager = paged(r, rows, fleetPageSize)
	p.render(w, r, http.StatusOK, "fleet", v)
}
