package sim

import "context"

// A Comparison is headroom beside stock KEDA, on the same load.
type Comparison struct {
	*Simulation
	Headroom, KEDA *Run
	Ablations      []*Run

	// With a Goal, every run above is the cheapest of its kind that meets it, and AsWritten is headroom untuned.
	Goal      *float64
	AsWritten *Run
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
	variants := []Variant{Headroom(), KEDA()}
	if o.Ablate && o.Goal != nil {
		variants = append(variants, s.ablations(&Settings{})...)
	} else if o.Ablate {
		variants = append(variants, s.ablations(nil)...)
	}
	progress := func(share float64) {
		if o.Progress != nil {
			o.Progress(share / float64(len(variants)))
		}
	}

	runs := make([]*Run, len(variants))
	for i, v := range variants {
		if o.Goal != nil {
			runs[i], err = s.cheapest(ctx, v, *o.Goal, progress)
		} else {
			runs[i], err = s.Run(ctx, v)
			progress(1)
		}
		if err != nil {
			return nil, err
		}
	}
	c.Headroom, c.KEDA, c.Ablations = runs[0], runs[1], runs[2:]
	if o.Goal != nil {
		written := Headroom()
		written.Name = "as written"
		c.AsWritten, err = s.Run(ctx, written)
	}
	return c, err
}

// Runs returns headroom's run, KEDA's, and then any others.
func (c *Comparison) Runs() []*Run {
	runs := []*Run{c.Headroom, c.KEDA}
	if c.AsWritten != nil {
		runs = append(runs, c.AsWritten)
	}
	return append(runs, c.Ablations...)
}
