// Package calibrate gathers the history that estimates are made from, and writes them for people.
package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/cli/simulate"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/engine/trial"
	"github.com/headroom/headroom/internal/report/history"
	"github.com/headroom/headroom/internal/sim/trace"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/pkg/calibrate"
	"github.com/headroom/headroom/pkg/policy"
)

const (
	mostSamples = 200_000 // of one series
	mostDays    = 366
)

// Flags are calibrate's, as typed. An empty one was not given.
type Flags struct {
	Traces                       []string // [OBJECT:]READING=FILE[#COLUMN]
	Days, Since, Step, CountsPer string
}

// A Setting is what is needed beside the flags.
type Setting struct {
	Triggers []*manifest.Trigger
	Recorded history.Reader // with all the sources
	Zone     *time.Location
	Now      time.Time
	Progress func(share float64)
}

// Result is the estimates, and the history that they are from.
type Result struct {
	Estimates []calibrate.Estimate `json:"estimates"`
	From      time.Time            `json:"from"`
	Until     time.Time            `json:"until"`
	Notes     []string             `json:"notes,omitempty"`
}

type loader struct {
	Setting
	traces   []map[string]trace.Trace // by trigger, and then by reading
	problems yamlcheck.Problems
	notes    []string
}

// The names of the readings that are no policy's.
const ready, cold = "ready", "the warming pods"

// Run reads the history that the flags point to, and makes the estimates.
func (f *Flags) Run(ctx context.Context, s Setting) (*Result, error) {
	l := &loader{Setting: s}
	for range s.Triggers {
		l.traces = append(l.traces, map[string]trace.Trace{})
	}
	countsPer, _ := l.problems.Option("--counts-per", f.CountsPer).PositiveDuration()
	for _, given := range f.Traces {
		l.trace(given, countsPer)
	}
	days, _ := l.problems.Option("--days", f.Days).Int(1, mostDays)
	since, _ := l.problems.Option("--since", f.Since).PositiveDuration()
	step, _ := l.problems.Option("--step", f.Step).PositiveDuration()
	if err := l.problems.Err(); err != nil {
		return nil, err
	}
	if period := cmp.Or(since, time.Duration(days)*24*time.Hour); period > 0 {
		if len(s.Recorded.Sources) == 0 {
			return nil, errors.New("--days and --since read from a source; pass --prometheus URL or --config FILE, or leave them out to use the whole of each --trace")
		}
		step = max(cmp.Or(step, time.Minute), time.Second, (period / mostSamples).Round(time.Second))
		if err := l.fetch(ctx, period, step); err != nil {
			return nil, err
		}
	}
	return l.estimate(step)
}

func (l *loader) trace(given string, countsPer time.Duration) {
	// Each policy gets ready as one more reading, so that the flag is read like simulate's.
	flags := trial.Flags{Problems: &l.problems}
	for _, t := range l.Triggers {
		with, p := *t, *t.Policy
		with.Policy, p.Inputs = &p, append(slices.Clip(p.Inputs), &policy.Input{Name: ready})
		flags.Triggers = append(flags.Triggers, &with)
	}
	found, value := flags.Readings("--trace", given, "FILE")
	if found == nil {
		return
	}
	first, path := found[0], value.YAML().Value
	isShared := slices.ContainsFunc(l.Triggers[first.Trigger].Policy.Budgets, func(b policy.Budget) bool {
		return b.Member != nil && slices.Contains(append([]*policy.Input{b.Measured, b.HoldWhen, b.Capacity}, b.Reserved...), first.Input)
	})
	if len(found) > 1 && !isShared {
		value.Fail("flag.severalObjects", l.Triggers[first.Trigger].Object.Metadata.Name+":"+first.Input.Name)
		return
	}
	series, notes, err := trace.ReadFile(path, simulate.TraceOptions(l.Triggers[first.Trigger].Policy, first.Input, l.Zone, countsPer))
	if err != nil {
		value.FailWith(err)
		return
	}
	for _, note := range notes {
		l.notes = append(l.notes, path+": "+note)
	}
	for _, r := range found {
		if l.traces[r.Trigger][r.Input.Name] != nil {
			value.Fail("flag.readingGivenTwice", r.Input.Name)
		}
		l.traces[r.Trigger][r.Input.Name] = series
	}
}

// fetch reads the history of every query that no file replaces.
func (l *loader) fetch(ctx context.Context, period, step time.Duration) error {
	until := l.Now.Truncate(step)
	var readers []*source.Reader
	var owners []string
	for i, t := range l.Triggers {
		readyPods, coldPods := l.Recorded.Pods(t.Object)
		readyPods.Name, coldPods.Name = ready, cold
		for _, in := range append(slices.Clip(t.Policy.Inputs), readyPods, coldPods) {
			if traces := l.traces[i]; in.HasHistory() && traces[in.Name] == nil {
				owners, readers = append(owners, t.Object.Key()), append(readers, &source.Reader{
					Input: in, Next: until.Add(-period.Truncate(step)),
					Take: func(at time.Time, value float64) {
						traces[in.Name] = append(traces[in.Name], trace.Point{Time: at, Value: value})
					},
				})
			}
		}
	}
	faults := l.Recorded.Sources.ReplayEvery(ctx, step, readers, until, l.Progress)
	for i, fault := range faults {
		if fault != nil {
			faults[i] = fmt.Errorf("%s: the history of %s %w", owners[i], readers[i].Input.Name, fault)
		}
	}
	return errors.Join(faults...)
}

// estimate puts every series on one grid, with the step of the coarsest unless one is given.
func (l *loader) estimate(step time.Duration) (*Result, error) {
	r, coarsest := &Result{Notes: l.notes}, time.Second
	for _, traces := range l.traces {
		for name, t := range traces {
			if len(t) < 2 || name == cold {
				continue
			}
			if r.From.IsZero() || t.Start().Before(r.From) {
				r.From = t.Start()
			}
			if t.End().After(r.Until) {
				r.Until = t.End()
			}
			if !isSketch(t) && name != ready {
				coarsest = max(coarsest, t.Step())
			}
		}
	}
	period := r.Until.Sub(r.From)
	if period == 0 {
		return nil, errors.New("there is no history to estimate from; give --days N with a source that has some, or --trace READING=FILE")
	}
	step = max(cmp.Or(step, coarsest), period/mostSamples)
	samples := int(period/step) + 1

	histories := make([]calibrate.History, len(l.Triggers))
	for i, t := range l.Triggers {
		h := calibrate.History{Key: t.Object.Key(), Policy: t.Policy, Readings: map[string][]float64{}}
		for name, series := range l.traces[i] {
			if name == cold {
				h.Cold = marked(series, r.From, step, samples)
			} else if len(series) > 1 {
				h.Readings[name] = sampled(series, r.From, step, samples)
			}
		}
		h.Ready = h.Readings[ready]
		histories[i] = h
	}
	r.Estimates = append([]calibrate.Estimate{}, calibrate.Estimates(histories, step)...)
	r.From, r.Until = r.From.In(l.Zone), r.Until.In(l.Zone)
	return r, nil
}

// isSketch reports whether a trace has only a handful of rows, between which straight lines are meant.
func isSketch(t trace.Trace) bool { return len(t) <= 21 }

// sampled has NaN outside a trace, and in each gap across which its value changed.
func sampled(t trace.Trace, from time.Time, step time.Duration, n int) []float64 {
	values, longest, next := t.Sample(from, step, n), 3*max(t.Step(), step), 0
	for i := range values {
		at := from.Add(time.Duration(i) * step)
		for next < len(t) && t[next].Time.Before(at) {
			next++
		}
		switch {
		case next < len(t) && t[next].Time.Equal(at):
		case next == 0, next == len(t), !isSketch(t) && t[next].Time.Sub(t[next-1].Time) > longest && t[next].Value != t[next-1].Value:
			values[i] = math.NaN()
		}
	}
	return values
}

// marked has each point at its own sample, and 0 elsewhere.
func marked(t trace.Trace, from time.Time, step time.Duration, n int) []float64 {
	values := make([]float64, n)
	for _, p := range t {
		if i := int(p.Time.Sub(from) / step); i >= 0 && i < n {
			values[i] = p.Value
		}
	}
	return values
}
