package simulate

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/sim/trace"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/keda"
	"github.com/headroom/headroom/pkg/policy"
)

// readWhatIfs returns what is to be done to the traces, once they have all been read.
func (p *planner) readWhatIfs(f *Flags) (transform func() error) {
	for _, given := range f.Actual {
		p.actual(given)
	}
	for _, given := range f.Served {
		p.served(given)
	}
	for _, given := range f.Lose {
		p.lose(given)
	}
	p.scenario.MaxPods, _ = p.problems.Option("--max-pods", f.MaxPods).Int(1, policy.MaxReplicas)
	factor, when, surges := strings.Cut(f.Scale, "@")
	scale, scales := p.problems.Option("--scale", strings.TrimRight(factor, "xX×")).Positive()
	var after time.Duration
	if surges {
		p.scenario.ScaledFrom, after = p.when("--scale", when)
	}
	for _, t := range p.Triggers {
		if t.Observe(time.Time{}).KEDA.Pause != (keda.Pause{}) {
			p.note("%v: its pause is left out, so the rehearsal shows what it would do without one", t.Object.Key())
		}
	}
	to, shifts := p.moment(p.problems.Option("--shift-to", f.ShiftTo))
	return func() error {
		if (scales || shifts) && !p.hasTraces() {
			return errors.New("--scale and --shift-to change traces, and there is none; " +
				"give --trace or --days, or use --set and --from")
		}
		if shifts {
			p.shift(to)
		}
		if surges && p.scenario.ScaledFrom.IsZero() {
			p.scenario.ScaledFrom = cmp.Or(p.scenario.From, p.tracesBegin()).Add(after)
		}
		if scales {
			p.scale(scale)
		}
		return nil
	}
}

// moment reads a time in RFC 3339, or as a policy has it.
func (p *planner) moment(n yamlcheck.Node) (time.Time, bool) {
	text, given := n.Text()
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04", "2006-01-02T15:04"} {
		t, err := time.ParseInLocation(layout, text, p.Zone)
		if err == nil {
			return t, true
		}
	}
	if given {
		n.Reject("time.notRFC3339")
	}
	return time.Time{}, false
}

// when reads a time, or a duration from the start.
func (p *planner) when(flag, text string) (at time.Time, after time.Duration) {
	if strings.Contains(text, ":") {
		at, _ = p.moment(p.problems.Flag(flag, text))
	} else {
		after, _ = p.problems.Flag(flag, text).Duration()
	}
	return at, after
}

func (p *planner) actual(given string) {
	found, value, place := p.flags.Value("--actual", given)
	for _, r := range found {
		o := p.reading(r)
		isExpected := func(w policy.Window) bool {
			return slices.ContainsFunc(w.Expect, func(e policy.Expectation) bool { return e.Load == r.Input })
		}
		if decide.Read(r.Input, value).Cause != nil {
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

func (p *planner) served(given string) {
	place := p.problems.Flag("--served "+given, given)
	for _, r := range p.flags.Named(place, given) {
		o := p.reading(r)
		isTotal := func(s policy.Signal) bool { return s.Kind == policy.Total && s.Main == r.Input }
		if !slices.ContainsFunc(o.Policy.Signals, isTotal) {
			place.Reject("flag.notATotal")
			return
		}
		o.Served = append(o.Served, r.Input.Name)
	}
}

func (p *planner) lose(given string) {
	share, when, ok := strings.Cut(given, "@")
	if !ok {
		p.problems.Flag("--lose", given).Reject("flag.notALoss")
		return
	}
	var loss sim.Loss
	loss.Share, _ = p.problems.Flag("--lose", share).Share()
	loss.At, loss.After = p.when("--lose", when)
	p.scenario.Losses = append(p.scenario.Losses, loss)
}

// edit gives a copy of the trace of each reading that matches to change, and keeps what that returns.
func (p *planner) edit(matches func(reading) bool, change func(trace.Trace) trace.Trace) {
	for i := range p.scenario.Objects {
		o := &p.scenario.Objects[i]
		for name, load := range o.Traces {
			isMatch := func(in *policy.Input) bool { return in.Name == name && matches(reading{o, in}) }
			if slices.ContainsFunc(o.Policy.Inputs, isMatch) {
				o.Traces[name] = change(slices.Clone(load))
			}
		}
	}
}

// scale multiplies the loads. A latency, a cost or a share of poison is no load.
func (p *planner) scale(by float64) {
	p.scenario.Scale = by
	isWork := func(r reading) bool {
		return slices.ContainsFunc(r.Policy.Signals, func(s policy.Signal) bool {
			return s.Kind != policy.Level && sim.Load(&s) == r.input
		})
	}
	p.edit(isWork, func(load trace.Trace) trace.Trace { return multiplied(load, by, p.scenario.ScaledFrom) })
}

// multiplied steps a load up within the second before a time.
func multiplied(load trace.Trace, by float64, from time.Time) trace.Trace {
	for _, at := range []time.Time{from.Add(-time.Second), from} {
		i, found := slices.BinarySearchFunc(load, at, func(p trace.Point, at time.Time) int { return p.Time.Compare(at) })
		if !found && i > 0 && i < len(load) {
			load = slices.Insert(load, i, trace.Point{Time: at, Value: load.Sample(at, time.Second, 1)[0]})
		}
	}
	for i := range load {
		if !load[i].Time.Before(from) {
			load[i].Value *= by
		}
	}
	return load
}

func (p *planner) tracesBegin() (start time.Time) {
	for _, o := range p.scenario.Objects {
		for _, load := range o.Traces {
			if load.Start().After(start) {
				start = load.Start()
			}
		}
	}
	return start
}

// shift moves the time at which every trace has begun or, with --days, the start of those days.
func (p *planner) shift(to time.Time) {
	by := to.Sub(p.tracesBegin())
	if p.From.IsZero() && !p.scenario.From.IsZero() {
		by = to.Sub(p.scenario.From)
		p.scenario.From = to
	}
	p.edit(func(reading) bool { return true }, func(load trace.Trace) trace.Trace {
		for i := range load {
			load[i].Time = load[i].Time.Add(by)
		}
		return load
	})
}
