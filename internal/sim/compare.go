package sim

import (
	"context"
	"slices"
	"time"
)

// A Comparison is headroom beside stock KEDA, on the same load.
type Comparison struct {
	*Simulation
	Headroom, KEDA *Run
	Ablations      []*Run

	// With a Goal, every run above is the cheapest of its kind that meets it, and AsWritten is headroom untuned.
	Goal      *float64
	AsWritten *Run
	Today     *Run     // KEDA by the objects' baselines, if any has one. With no Goal, that is the run KEDA
	Holdout   *Holdout // nil if the load is too short for one
}

// Options say what else to find out.
type Options struct {
	Goal   *float64 // the share of load that may go unserved
	Ablate bool
	// Progress, if set, is called with each share of the work as it is done, from several goroutines.
	Progress func(share float64)
}

// Compare simulates headroom and stock KEDA.
func (s *Simulation) Compare(ctx context.Context, o Options) (c *Comparison, err error) {
	c = &Comparison{Simulation: s, Goal: o.Goal}
	variants, today := []Variant{Headroom(), KEDA()}, KEDA()
	today.today = slices.ContainsFunc(s.subjects, func(sub *subject) bool { return sub.Baseline != nil })
	if o.Goal == nil {
		variants[1] = today
	}
	if o.Ablate && o.Goal != nil {
		variants = append(variants, s.ablations(&Settings{})...)
	} else if o.Ablate {
		variants = append(variants, s.ablations(nil)...)
	}
	parts, holdsOut := len(variants), o.Goal != nil && time.Duration(s.Steps)*s.Step >= ShortestHoldout
	if holdsOut {
		parts++
	}
	progress := func(share float64) {
		if o.Progress != nil {
			o.Progress(share / float64(parts))
		}
	}

	runs := make([]*Run, len(variants))
	for i, v := range variants {
		if o.Goal == nil {
			progress(1)
		} else if v, err = s.cheapest(ctx, v, *o.Goal, progress); err != nil {
			return nil, err
		}
		if runs[i], err = s.Run(ctx, v); err != nil {
			return nil, err
		}
	}
	if c.Headroom, c.KEDA, c.Ablations = runs[0], runs[1], runs[2:]; o.Goal == nil {
		return c, nil
	}
	written := Headroom()
	written.Name, today.Name = "as written", "keda today"
	if c.AsWritten, err = s.Run(ctx, written); err == nil && today.today {
		c.Today, err = s.Run(ctx, today)
	}
	if err == nil && holdsOut {
		c.Holdout, err = s.holdout(ctx, *o.Goal, progress)
	}
	return c, err
}

// Runs returns headroom's run, KEDA's, and then any others.
func (c *Comparison) Runs() []*Run {
	runs := slices.DeleteFunc([]*Run{c.Headroom, c.KEDA, c.AsWritten, c.Today}, func(r *Run) bool { return r == nil })
	return append(runs, c.Ablations...)
}
