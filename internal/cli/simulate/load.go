package simulate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/engine/trial"
	"github.com/headroom/headroom/internal/sim"
	"github.com/headroom/headroom/internal/sim/trace"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/forecast"
	"github.com/headroom/headroom/pkg/policy"
)

const (
	day      = 24 * time.Hour
	mostDays = 366
)

// A reading is one object's input.
type reading struct {
	*sim.Object
	input *policy.Input
}

// unset returns the readings in the scenario, and reports any that another flag has given already.
func (p *planner) unset(found []trial.Reading, place yamlcheck.Node) (readings []reading) {
	for _, r := range found {
		readings = append(readings, reading{&p.scenario.Objects[r.Trigger], r.Input})
	}
	if slices.ContainsFunc(readings, reading.given) {
		place.Fail("flag.readingGivenTwice", found[0].Input.Name)
	}
	return readings
}

func (r reading) given() bool {
	_, set := r.Values[r.input.Name]
	return set || r.Traces[r.input.Name] != nil
}

func (p *planner) set(given string) {
	found, v, place := p.flags().Value("--set", given)
	for _, r := range p.unset(found, place) {
		r.Values[r.input.Name] = v
	}
}

func (p *planner) trace(given string, countsPer time.Duration) {
	found, value := p.flags().Readings("--trace", given, "FILE")
	if found == nil {
		return
	}
	readings, path := p.unset(found, value), value.YAML().Value
	load, notes, err := trace.ReadFile(path, TraceOptions(readings[0].Policy, readings[0].input, p.Zone, countsPer))
	if err != nil {
		value.FailWith(err)
		return
	}
	for _, note := range notes {
		p.note("%v: %v", path, note)
	}
	for _, r := range readings {
		r.Traces[r.input.Name] = load
	}
}

// TraceOptions says how to read an input's file. Parts of a load add up, and only a rate can have been given as counts.
func TraceOptions(p *policy.Policy, in *policy.Input, zone *time.Location, countsPer time.Duration) trace.Options {
	o := trace.Options{Zone: zone}
	for _, s := range p.Signals {
		if in == s.ArrivalRate || in == s.ProcessedRate || in == s.Main && s.Kind == policy.Total {
			o.Additive, o.CountsPer = true, countsPer
		}
		o.Additive = o.Additive || in == s.Main && s.Kind != policy.Level
	}
	if slices.ContainsFunc(p.Budgets, func(b policy.Budget) bool { return in == b.Measured }) {
		o.Additive, o.CountsPer = true, countsPer
	}
	return o
}

// fetch reads the recent past of every query that no flag replaces.
func (p *planner) fetch(ctx context.Context, length time.Duration) error {
	until := p.Now.Truncate(time.Minute)
	start := until.Add(-length)
	var wanted []reading
	var readers []*source.Reader
	for i := range p.scenario.Objects {
		o := &p.scenario.Objects[i]
		for _, in := range o.Policy.Inputs {
			r := reading{o, in}
			if in.Query == nil || r.given() || sim.Modeled(o.Policy, in) {
				continue
			}
			reader := &source.Reader{Input: in, Next: start, Take: func(t time.Time, value float64) {
				o.Traces[in.Name] = append(o.Traces[in.Name], trace.Point{Time: t, Value: value})
			}}
			if slices.ContainsFunc(o.Policy.Signals, func(s policy.Signal) bool { return s.Forecast && s.Main == in }) {
				reader.Next = start.Add(-forecast.History)
			}
			if slices.ContainsFunc(o.Policy.Inputs, func(peak *policy.Input) bool { return peak.Usual != nil && peak.Usual.Of.Index == in.Index }) {
				reader.Next = start.Add(-forecast.History - 2*day)
			}
			wanted, readers = append(wanted, r), append(readers, reader)
		}
	}
	if wanted == nil {
		return errors.New("--days: no query is left to read; remove it, or use --duration")
	}

	faults, from := p.Sources.Replay(ctx, readers, until, p.Progress), start
	for i, r := range wanted {
		load := r.Traces[r.input.Name]
		switch {
		case faults[i] != nil:
			faults[i] = fmt.Errorf("%s: the history of %s %w", r.Key, r.input.Name, faults[i])
		case len(load) < 2 && (r.input.Query.ZeroOnEmpty || r.input.Query.Default != nil) && !r.isLoad():
			delete(r.Traces, r.input.Name)
			if r.input.Query.ZeroOnEmpty {
				r.Values[r.input.Name] = 0
			}
		case len(load) < 2:
			faults[i] = errors.New(format.Sprintf("%v: %v has no history in the last %v; check its query, or give it with --trace or --set", r.Key, r.input.Name, length))
		case !r.isLoad():
			// A share of poison that first shows on Tuesday must not cut Monday off the run.
			r.Traces[r.input.Name] = r.spanning(load, start, until)
		case load.Start().After(from):
			from = load.Start()
			p.note("%v: the history of %v begins only at %v", r.Key, r.input.Name, from.In(p.Zone))
		}
	}
	if p.From.IsZero() && from.Equal(start) {
		p.scenario.From = start
	}
	return errors.Join(faults...)
}

func (r reading) isLoad() bool {
	return slices.ContainsFunc(r.Policy.Signals, func(s policy.Signal) bool { return sim.Load(&s) == r.input })
}

// spanning extends a trace to both ends of the run, with what the input reads when its query is empty.
func (r reading) spanning(t trace.Trace, start, until time.Time) trace.Trace {
	if first := t[0]; first.Time.After(start) {
		if r.input.Query.ZeroOnEmpty {
			first.Value = 0
		}
		t = slices.Insert(t, 0, trace.Point{Time: start, Value: first.Value}, trace.Point{Time: first.Time.Add(-time.Second), Value: first.Value})
	}
	if last := t[len(t)-1]; last.Time.Before(until) {
		t = append(t, trace.Point{Time: until, Value: last.Value})
	}
	return t
}
