package simulate

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/sim/trace"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
)

// readWhatIfs returns what is to be done to the traces, once they have all been read.
func (p *planner) readWhatIfs(f *Flags) (transform func() error) {
	for _, given := range f.Actual {
		p.actual(given)
	}
	for _, given := range f.Lose {
		p.lose(given)
	}
	p.scenario.MaxPods, _ = p.option("--max-pods", f.MaxPods).Int(1, policy.MaxReplicas)
	scale, scales := p.option("--scale", strings.TrimRight(f.Scale, "xX×")).Positive()
	to, shifts := p.moment(p.option("--shift-to", f.ShiftTo))
	return func() error {
		if (scales || shifts) && !p.hasTraces() {
			return errors.New("--scale and --shift-to change traces, and there is none; give --trace or --days, or use --set and --from")
		}
		if scales {
			p.scale(scale)
		}
		if shifts {
			p.shift(to)
		}
		return nil
	}
}

// moment reads a time in RFC 3339, or as a policy has it.
func (p *planner) moment(n yamlcheck.Node) (time.Time, bool) {
	text, given := n.Text()
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, text, p.Zone); err == nil {
			return t, true
		}
	}
	if given {
		n.Reject("time.notRFC3339")
	}
	return time.Time{}, false
}

func (p *planner) actual(given string) {
	found, value, place := p.flags().Value("--actual", given)
	for _, r := range found {
		o := reading{&p.scenario.Objects[r.Trigger], r.Input}
		isExpected := func(w policy.Window) bool {
			return slices.ContainsFunc(w.Expect, func(e policy.Expectation) bool { return e.Load == r.Input })
		}
		if fault := decide.Read(r.Input, value).Cause; fault != nil {
			place.Reject("flag.impossible")
			return
		}
		if o.isLoad() || sim.Modeled(o.Policy, r.Input) || slices.ContainsFunc(o.Policy.Windows, isExpected) {
			place.Fail("flag.actualLoad")
			return
		}
		o.Actual[r.Input.Name] = value
	}
}

func (p *planner) lose(given string) {
	share, when, ok := strings.Cut(given, "@")
	if !ok {
		p.problems.Flag("--lose", given).Reject("flag.notALoss")
		return
	}
	var loss sim.Loss
	if loss.Share, _ = p.problems.Flag("--lose", share).Share(); strings.Contains(when, ":") {
		loss.At, _ = p.moment(p.problems.Flag("--lose", when))
	} else {
		loss.After, _ = p.problems.Flag("--lose", when).Duration()
	}
	p.scenario.Losses = append(p.scenario.Losses, loss)
}

// edit replaces the traces of the readings that match with changed copies.
func (p *planner) edit(matches func(reading) bool, change func(*trace.Point)) {
	for i := range p.scenario.Objects {
		o := &p.scenario.Objects[i]
		for name, load := range o.Traces {
			if slices.ContainsFunc(o.Policy.Inputs, func(in *policy.Input) bool { return in.Name == name && matches(reading{o, in}) }) {
				o.Traces[name] = slices.Clone(load)
				for j := range load {
					change(&o.Traces[name][j])
				}
			}
		}
	}
}

// scale multiplies the loads. A latency, a cost or a share of poison is no load.
func (p *planner) scale(by float64) {
	p.scenario.Scale = by
	p.edit(func(r reading) bool {
		return slices.ContainsFunc(r.Policy.Signals, func(s policy.Signal) bool { return s.Kind != policy.Level && sim.Load(&s) == r.input })
	}, func(point *trace.Point) { point.Value *= by })
}

// shift moves the time at which every trace has begun or, with --days, the start of those days.
func (p *planner) shift(to time.Time) {
	start := p.scenario.From
	if p.From.IsZero() && !start.IsZero() {
		p.scenario.From = to
	} else {
		start = time.Time{}
		for _, o := range p.scenario.Objects {
			for _, load := range o.Traces {
				if load.Start().After(start) {
					start = load.Start()
				}
			}
		}
	}
	by := to.Sub(start)
	p.edit(func(reading) bool { return true }, func(point *trace.Point) { point.Time = point.Time.Add(by) })
}
