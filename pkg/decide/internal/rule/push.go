package rule

import "github.com/headroom/headroom/pkg/hpa"

// Push is the moves that have to get through the HPA's tolerance. The HPA ignores a change of under a tenth, so 22
// replicas would never become a promo's 24, nor 11 a budget's 10, if the count were simply reported as it is.
//
// A push can only reach a count outside the tolerance. From 50 replicas, the nearest are 45 and 56.
type Push struct {
	Floor   int // a floor of 52 pushes up to 56, unless that passes Ceiling or Room
	Ceiling int // a window's max of 48 pushes down to 45, unless that is under Floor
	Hard    int // an override's max or a budget of 48 pushes down to 45, whatever the Floor
	Room    int // what the budgets have room for. It stops a push up, and never pushes down

	StepUp   bool
	CatchUp  bool
	stepDown bool
	kept     int // no step down goes under it
}

func (p *Push) add(c *Constraint) {
	overrulesTheCeiling := c.Low > p.Ceiling
	if overrulesTheCeiling {
		p.Ceiling = Unlimited
	}
	p.Floor = min(p.Floor, c.High)
	if c.Force != StepDown {
		p.kept = max(p.kept, c.Low)
	}

	switch c.Force {
	case Tolerant:
	case StepUp:
		p.StepUp = true
	case CatchUp:
		p.CatchUp = true
	case StepDown:
		p.stepDown = true
	case Must:
		p.Floor = max(p.Floor, c.Low)
		p.Ceiling = min(p.Ceiling, c.High)
	case Overrule:
		p.Ceiling = min(p.Ceiling, c.High)
		p.Hard = min(p.Hard, c.High)
	case Freeze:
		p.Floor = 0
		p.StepUp = false
		p.CatchUp = false
	}
}

// Within returns the push under budgets that allow no scale-up past room, and no count over hard.
func (p Push) Within(room, hard int) Push {
	p.Room = min(p.Room, room)
	p.Hard = min(p.Hard, hard)
	return p
}

// Move is a change of count that the HPA is asked to make.
type Move struct {
	From, To int
	Running  int // status.replicas, from which the HPA measures its tolerance
}

// Aim returns the value that takes the HPA to the end of a move, or as near as it must go, and where it lands.
func (p *Push) Aim(spec hpa.Spec, m Move) (value float64, landing int) {
	if m.To == 0 {
		return 0, 0 // KEDA, not the HPA, scales to zero
	}
	if value, ok := spec.ValueFor(m.To, m.Running); ok {
		return value, m.To
	}

	unpushed := spec.Landing(float64(m.To), m.Running)
	landing = p.landing(spec, m, unpushed)
	if value, ok := spec.ValueFor(landing, m.Running); ok && landing != unpushed {
		return value, landing
	}
	return float64(m.To), unpushed
}

// landing chooses between where the HPA would rest by itself and the nearest count outside its tolerance.
func (p *Push) landing(spec hpa.Spec, m Move, unpushed int) int {
	if unpushed < m.To {
		up := min(spec.NearestUp(m.Running), spec.Max)
		urgent := (p.StepUp || p.CatchUp) && m.To > m.From
		if (urgent || unpushed < p.Floor) && up <= min(p.Room, p.Ceiling) {
			return up
		}
		return unpushed
	}

	down := max(spec.NearestDown(m.Running), spec.Min, 1)
	overCeiling := unpushed > p.Ceiling && down >= p.Floor
	stepsDown := p.stepDown && m.To < m.From && down >= p.kept
	if unpushed > p.Hard || overCeiling || stepsDown {
		return down
	}
	return unpushed
}
