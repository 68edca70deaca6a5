package budgets

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
	"github.com/headroom/headroom/pkg/policy"
)

// figure is a number that is worked out from a budget's inputs, and how far they can be relied on.
type figure struct {
	value   float64
	doubted *policy.Input // the first that has no good reading. Such a figure may stop growth, and never lowers a count
	unknown *policy.Input // the first that has no value at all
	isOld   bool          // one is remembered from before a silence or a takeover
}

// include makes a figure as uncertain as a part of it, and returns that part's value.
func (f *figure) include(part figure) float64 {
	f.doubted = cmp.Or(f.doubted, part.doubted)
	f.unknown = cmp.Or(f.unknown, part.unknown)
	f.isOld = f.isOld || part.isOld
	return part.value
}

// lastGood is an input's last good reading.
type lastGood struct {
	name  string
	value float64
	isOld bool

	emptySince time.Time // for a share that has had no series since
}

// reader reads a budget's inputs, falling back on their last good values.
type reader struct {
	*observed.Facts
	before, now []lastGood
	warnings    *rule.Warnings
}

func (r *reader) indexBefore(in *policy.Input) int {
	return slices.IndexFunc(r.before, func(g lastGood) bool { return g.name == in.Name })
}

// readShare does not at once believe that a class has gone because its query is empty. That is
// also what a broken scrape looks like, and 10% poison read as none would take 10 replicas to 12.
func (r *reader) readShare(in *policy.Input) figure {
	const doubtfulFor = 15 * time.Minute
	reading, i := r.Reading(in), r.indexBefore(in)
	hasTurnedEmpty := reading.Empty && i >= 0 && r.before[i].value > 0
	if !hasTurnedEmpty {
		return r.read(in)
	}
	last := r.before[i]
	last.emptySince = history.Since(last.emptySince, true, r.Now)
	if !r.Within(last.emptySince, doubtfulFor) && reading.Quality == observed.Good {
		return r.read(in)
	}
	r.now = append(r.now, last)
	r.warnings.Warn(rule.BadReading, in.Name, "limit.shareIsEmpty", in.Name, format.Percent(last.value), doubtfulFor)
	return figure{value: last.value, doubted: in, isOld: last.isOld}
}

func (r *reader) read(in *policy.Input) figure {
	reading := r.Reading(in)
	if reading.Quality == observed.Good {
		r.now = append(r.now, lastGood{name: in.Name, value: reading.Value})
		return figure{value: reading.Value}
	}

	i := r.indexBefore(in)
	if i >= 0 {
		r.now = append(r.now, r.before[i])
	}
	switch {
	case reading.Quality != observed.Unusable:
		return figure{value: reading.Value, doubted: in}
	case i >= 0:
		return figure{value: r.before[i].value, doubted: in, isOld: r.before[i].isOld}
	}
	return figure{doubted: in, unknown: in}
}
