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
	memberColors      = 6 // after which members are gray
)

type budgetsView struct {
	Search  search
	Stale   bool
	Budgets []*budget
	Pager   pager
}

// budget is a shared budget, or one that an object has to itself.
type budget struct {
	Name    string
	Shared  bool
	Members []member
	More    rest // the members that are not listed

	Accesses, Connections *meter // nil if not limited
	UnknownCosts          int    // members whose accesses are not in the total
	InDoubt               bool
}

// rest is the sum of some members.
type rest struct {
	Members int
	decide.BudgetUse
}

type member struct {
	subject
	Use     *decide.BudgetUse
	Color   int  // 0 is gray
	Counted bool // a shadow member of a shared budget is not
}

// meter is how much of a limit is in use, and by whom.
type meter struct {
	Held, Limit  float64
	LimitUnknown bool
	Parts        []part
}

type part struct {
	stretch
	Color int
}

// Over reports whether more is in use than there is, by more than rounding.
func (m *meter) Over() bool { return !m.LimitUnknown && m.Held > m.Limit*1.000001 }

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
		if v.Stale = v.Stale || b.Members[0].Observation.Target.Stale; !r.URL.Query().Has("all") {
			b.shorten()
		}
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
			b.Members = append(b.Members, member{subject: describe(s), Use: use, Counted: !use.Shared || !s.Shadow})
		}
	}
	slices.SortFunc(shared, func(a, b *budget) int { return cmp.Compare(a.Name, b.Name) })
	return append(shared, own...)
}

// measure puts the largest members first and the shadows last, and adds up what all of them use.
func (b *budget) measure() {
	size := func(m member) (accesses, connections float64) {
		if !m.Counted {
			return -1, -1
		}
		return m.Use.Accesses, m.Use.Connections
	}
	slices.SortStableFunc(b.Members, func(x, y member) int {
		xAccesses, xConnections := size(x)
		yAccesses, yConnections := size(y)
		return cmp.Or(cmp.Compare(yAccesses, xAccesses), cmp.Compare(yConnections, xConnections))
	})
	for i := range b.Members {
		m := &b.Members[i]
		if m.Counted && i < memberColors {
			m.Color = i + 1
		}
		if m.Counted && m.Use.CostUnknown {
			b.UnknownCosts++
		}
		b.InDoubt = b.InDoubt || m.Counted && m.Use.InDoubt && !m.Use.CostUnknown && !m.Use.CapacityUnknown
	}
	b.Accesses = b.meter(func(u *decide.BudgetUse) (float64, *float64, bool) {
		return u.Accesses, u.AccessLimit, u.CapacityUnknown
	})
	b.Connections = b.meter(func(u *decide.BudgetUse) (float64, *float64, bool) { return u.Connections, u.ConnectionLimit, false })
}

// shorten replaces the smallest members with their sum.
func (b *budget) shorten() {
	listed := min(len(b.Members), mostMembersListed)
	for _, m := range b.Members[listed:] {
		if b.More.Members++; m.Counted {
			b.More.Held, b.More.Accesses, b.More.Connections = b.More.Held+m.Use.Held, b.More.Accesses+m.Use.Accesses, b.More.Connections+m.Use.Connections
		}
	}
	b.Members = b.Members[:listed]
}

func (b *budget) meter(of func(*decide.BudgetUse) (used float64, limit *float64, unknown bool)) *meter {
	var m meter
	var byColor [memberColors + 1]float64
	limited := false
	for _, member := range b.Members {
		used, limit, unknown := of(member.Use)
		if limit != nil && (!limited || *limit < m.Limit) {
			m.Limit, limited = *limit, true
		}
		if m.LimitUnknown = m.LimitUnknown || unknown; member.Counted {
			m.Held += used
			byColor[member.Color] += used
		}
	}
	if m.LimitUnknown = m.LimitUnknown && !limited; !limited && !m.LimitUnknown {
		return nil
	}
	var from float64
	for i := range byColor {
		color := (i + 1) % len(byColor) // gray comes last
		if width := m.scale(byColor[color]); width > 0 {
			m.Parts, from = append(m.Parts, part{stretch{from, width}, color}), from+width
		}
	}
	return &m
}
