package web

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
)

const (
	budgetsPageSize   = 20
	mostMembersListed = 25
	memberColors      = 6 // after which members are grey
)

type budgetsView struct {
	Search  search
	Budgets []*budget
	Pager   pager
}

// budget is a shared budget, or one that an object has to itself.
type budget struct {
	Name        string
	Shared      bool
	Members     []member
	MoreMembers int

	Accesses, Connections *meter // nil if not limited, or if the limit cannot be read
}

type member struct {
	subject
	Use   *decide.BudgetUse
	Color int // 0 is grey
}

// meter is how much of a limit is in use, and by whom.
type meter struct {
	Held, Limit float64
	Parts       []part
}

type part struct {
	stretch
	Color int
}

// Over reports whether more is in use than there is, by more than rounding.
func (m *meter) Over() bool { return m.Held > m.Limit*1.000001 }

// Mark returns where the limit lies on the meter, in percent.
func (m *meter) Mark() float64 { return m.scale(m.Limit) }

func (m *meter) scale(amount float64) float64 { return 100 * amount / max(m.Held, m.Limit, 1e-9) }

func (p *Page) budgets(w http.ResponseWriter, r *http.Request) {
	v := budgetsView{Search: searchOf(r)}
	all := slices.DeleteFunc(gatherBudgets(p.scaler.Ask("", "")), func(b *budget) bool {
		return !slices.ContainsFunc(b.Members, func(m member) bool { return v.Search.finds("budget/"+b.Name, m.Object.Key()) })
	})
	v.Budgets, v.Pager = paged(r, all, budgetsPageSize)
	for _, b := range v.Budgets {
		b.measure()
	}
	p.render(w, r, http.StatusOK, "budgets", v)
}

// gatherBudgets returns the shared budgets by name, then the objects' own in the objects' order.
func gatherBudgets(statuses []*status.Status) []*budget {
	var shared, own []*budget
	byName := map[string]*budget{}
	for _, s := range statuses {
		for i := range s.Decision.Budgets {
			use := &s.Decision.Budgets[i]
			b := &budget{Name: use.Name, Shared: use.Shared}
			switch {
			case !use.Shared:
				own = append(own, b)
			case byName[use.Name] == nil:
				shared, byName[use.Name] = append(shared, b), b
			default:
				b = byName[use.Name]
			}
			b.Members = append(b.Members, member{subject: describe(s), Use: use})
		}
	}
	slices.SortFunc(shared, func(a, b *budget) int { return cmp.Compare(a.Name, b.Name) })
	return append(shared, own...)
}

// measure puts the largest members first, and adds up what all of them use.
func (b *budget) measure() {
	slices.SortStableFunc(b.Members, func(x, y member) int {
		return cmp.Or(cmp.Compare(y.Use.Accesses, x.Use.Accesses), cmp.Compare(y.Use.Connections, x.Use.Connections))
	})
	for i := range min(len(b.Members), memberColors) {
		b.Members[i].Color = i + 1
	}
	b.Accesses = b.meter(func(u *decide.BudgetUse) (float64, *float64) { return u.Accesses, u.AccessLimit })
	b.Connections = b.meter(func(u *decide.BudgetUse) (float64, *float64) { return u.Connections, u.ConnectionLimit })
	b.MoreMembers = max(0, len(b.Members)-mostMembersListed)
	b.Members = b.Members[:len(b.Members)-b.MoreMembers]
}

// meter leaves out the shadow members of a shared budget, as its division does.
func (b *budget) meter(of func(*decide.BudgetUse) (held float64, limit *float64)) *meter {
	var m meter
	var byColor [memberColors + 1]float64
	limited := false
	for _, member := range b.Members {
		held, limit := of(member.Use)
		if limit != nil && (!limited || *limit < m.Limit) {
			m.Limit, limited = *limit, true
		}
		if !b.Shared || !member.Shadow {
			m.Held += held
			byColor[member.Color] += held
		}
	}
	if !limited {
		return nil
	}
	var from float64
	for i := range byColor {
		color := (i + 1) % len(byColor) // grey comes last
		if width := m.scale(byColor[color]); width > 0 {
			m.Parts, from = append(m.Parts, part{stretch{from, width}, color}), from+width
		}
	}
	return &m
}
