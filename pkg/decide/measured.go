package decide

import (
	"math"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/round"
	"github.com/headroom/headroom/pkg/policy"
)

// This file closes a budget's loop on what its downstream really sees.
//
// A reading that is late, or a backlog that may or may not keep its consumers busy, gives a range for the correction
// and not one value. The correction moves only as far as it must to be in that range, which is what keeps it calm.

const (
	leastDeclared = 0.1  // of the limit. Under that, other traffic would be taken for the members' own
	mostMoving    = 0.05 // of what is declared. In a large budget some member is always scaling
	cutSlack      = 0.25 // of a replica, or a reading that is a little low would leave a whole one too many
	warnAbove     = 1.2
	mostCorrected = 1000
	keepFor       = 5 // lags, for which a correction is kept after it was last borne out
)

// loop is one member's memory of a budget that is measured. Each decision makes its own.
type loop struct {
	feedback
	count stillness
	cutTo int  // the least that the correction may lower the count to; 0 if it may not lower it
	over  bool // the downstream has been over its capacity for a while, with the members busy
}

// feedback is the part that a shared budget's members have in common.
type feedback struct {
	at         time.Time
	correction float64
	confirmed  time.Time
	seen       float64  // the members' accesses per second when it was last confirmed; 0 if that is not known
	samples    []sample // oldest first, and never changed in place
}

// sample has the extremes of a short stretch of time, in accesses per second.
type sample struct {
	from               time.Time
	declared, measured extent
	served             float64 // the most that was declared, were no replica to do more than its perReplica
}

type extent struct{ low, high float64 }

func (e extent) with(o extent) extent { return extent{min(e.low, o.low), max(e.high, o.high)} }

func (s sample) with(o sample) sample {
	return sample{s.from, s.declared.with(o.declared), s.measured.with(o.measured), max(s.served, o.served)}
}

// stillness is since when a member's count has not moved, and between which warm counts it last did.
type stillness struct {
	since          time.Time
	replicas, warm int
	moved          extent
}

// followCount starts this decision's loop from the last one's, which may be nil.
func (r *run) followCount(last *loop, lag time.Duration) *loop {
	next, warm := &loop{feedback: feedback{correction: 1}}, r.warmPods()
	if last != nil {
		*next = *last
	}
	c := &next.count
	if c.since.IsZero() || c.replicas != r.Current || c.warm != warm {
		if c.since.IsZero() {
			c.moved = extent{0, float64(warm)}
		} else if !r.within(c.since, 2*lag) {
			c.moved = extent{float64(c.warm), float64(c.warm)}
		}
		if r.Current > c.replicas {
			next.cutTo = 0
		}
		*c = stillness{r.o.Now, r.Current, warm, c.moved.with(extent{float64(warm), float64(warm)})}
	}
	return next
}

func (r *run) isStill(l *limit, wait time.Duration) bool {
	return r.o.NoPast || l.loop == nil || !r.within(l.loop.count.since, wait)
}

// user is an object that spends a budget.
type user struct {
	*run
	limit     *limit
	permitted float64 // events per second, if it is rateLimited
}

// events returns the least and the most events per second that a user may be working on, and what its pods could.
// A downstream that is swamped completes few of them, so a processedRate is then only the least.
func (u user) events(swamped bool) (rate extent, able float64) {
	l, o := u.limit, u.o
	warm, started := u.warmPods(), u.warmPods()
	if !o.NoPast { // pods that are still warming up may be at work
		started = max(warm, o.Target.CountPods(o.Now, 0).Started)
	}
	able = float64(started) * l.perReplica
	rate = extent{0, able}
	if s := &u.p.Signals[l.budget.Signal]; !o.Target.Frozen || o.KEDA.Pause.All {
		switch quality, _ := u.worst(s.Main, s.ArrivalRate, s.Partitions, s.ProcessedRate); {
		case quality != Good:
		case s.ProcessedRate != nil:
			rate = extent{u.value(s.ProcessedRate), u.value(s.ProcessedRate)}
			if swamped && u.queue(s).rateToDrain(60) > able {
				rate.high = max(rate.high, able)
			}
		case s.Kind == policy.Backlog:
			q := u.queue(s)
			able = float64(min(started, q.partitions)) * l.perReplica
			if rate = (extent{min(q.rateToDrain(60), q.rateOf(warm)), able}); q.waiting == 0 {
				rate.high = q.arriving
			}
		default:
			rate = extent{min(u.value(s.Main), float64(warm)*l.perReplica), u.value(s.Main)}
		}
	}
	if l.budget.RateLimited {
		rate = extent{min(rate.low, u.permitted), min(rate.high, u.permitted)}
	}
	return rate, able
}

// lastFeedback returns the latest that any user has. A new member has none.
func lastFeedback(users []user) (f feedback) {
	for _, u := range users {
		if own := u.limit.loop; own != nil && (own.at.After(f.at) || own.at.Equal(f.at) && own.correction > f.correction) {
			f = own.feedback
		}
	}
	f.correction = max(f.correction, 1)
	return f
}

// correct updates a budget's correction from the users that count, and applies it to all.
func correct(counted, all []user) {
	f, over, excess, wait := lastFeedback(counted), false, 0.0, time.Duration(0)
	var busy, cutting bool
	if reader, now, ok := takeSample(counted, false); !ok {
		f.samples = nil
	} else {
		room, lag := reader.limit.capacity.Accesses, reader.limit.budget.MeasuredLag
		if now.measured.low > room && now.declared.high < leastDeclared*room && !reader.o.NoPast {
			_, now, _ = takeSample(counted, true)
		}
		f.add(now, lag)
		recent, whole := f.over(now.from, lag/2), f.over(now.from, lag+lag/2)
		if wait = lag; recent.measured.high > 1.1*recent.measured.low {
			wait += lag / 2 // the reading may still be catching up
		}
		watched := reader.o.NoPast || !reader.within(f.samples[0].from, lag/2)
		busy = now.declared.high >= leastDeclared*room && now.declared.high > 0
		cutting, over = now.measured.low > room, recent.measured.low > room && busy && !reader.o.NoPast
		if watched && recent.measured.low > room {
			excess = recent.measured.low / room
		}
		if watched && busy && moving(counted, wait) <= mostMoving*whole.declared.high {
			f.update(recent.measured, whole, over, lag)
		}
	}
	for _, u := range all {
		if u.limit.correctBy(f.correction); u.limit.loop == nil {
			continue
		}
		own := u.limit.loop
		switch own.feedback, own.over = f, over; {
		case !cutting:
			own.cutTo = 0
		case excess > 0 && u.isStill(u.limit, wait):
			own.cutTo = max(1, round.Up(float64(u.n)/excess-cutSlack))
		}
		if u.limit.use.Correction = f.correction; f.correction > warnAbove && u.limit.budget.Accesses != nil {
			u.warn(CostTooLow, u.limit.budget.Name, "limit.costTooLow", u.limit.budget.Name, f.correction)
		}
		if l := u.limit; excess > 0 && l.use.Measured != nil && u.isStill(l, wait) && (!busy || own.cutTo >= u.n) { // no cut will end it
			if capacity := l.capacity.Accesses + l.reserved; busy && u.n > 1 {
				u.warn(Overdrawn, l.budget.Name, "limit.slightExcess", l.budget.Name, *l.use.Measured, capacity)
			} else {
				u.warn(Overdrawn, l.budget.Name, "limit.otherTraffic", l.budget.Name, *l.use.Measured, capacity)
			}
		}
	}
}

// takeSample reports false unless what is measured, the limit and every working user's cost are all read now.
func takeSample(users []user, swamped bool) (reader user, s sample, ok bool) {
	for _, u := range users {
		l := u.limit
		if l.use.Measured != nil && l.capacity.doubted == nil && !u.o.Target.Frozen && !ok {
			reader, ok = u, true
			members := max(0, *l.use.Measured-l.reserved)
			s.from, s.measured = u.o.Now, extent{members, members}
		}
		if u.o.Standby || u.o.Target.Stale || u.unknownMembers {
			return reader, s, false
		}
		if l.budget.Accesses == nil {
			continue
		}
		rate, able := u.events(swamped)
		if l.cost.doubted != nil {
			if u.Current > 0 {
				return reader, s, false
			}
			continue
		}
		perEvent := *l.use.AccessesPerEvent / l.correction
		s.declared = extent{s.declared.low + rate.low*perEvent, s.declared.high + rate.high*perEvent}
		s.served += min(rate.high, able) * perEvent
	}
	return reader, s, ok
}

// moving returns the declared accesses per second of the replicas that have come or gone within wait.
func moving(users []user, wait time.Duration) (accesses float64) {
	for _, u := range users {
		if l := u.limit; !u.isStill(l, wait) {
			accesses += (l.loop.count.moved.high - l.loop.count.moved.low) * l.cost.Accesses / l.correction
		}
	}
	return accesses
}

func (f *feedback) add(s sample, lag time.Duration) {
	kept := f.samples
	for len(kept) > 1 && s.from.Sub(kept[1].from) >= lag+lag/2 {
		kept = kept[1:]
	}
	f.at = s.from
	if last := len(kept) - 1; last >= 0 && s.from.Sub(kept[last].from) < lag/8 {
		kept, s = kept[:last], kept[last].with(s)
	}
	f.samples = append(slices.Clip(kept), s)
}

// over returns the extremes of at least the last d.
func (f *feedback) over(now time.Time, d time.Duration) sample {
	all := f.samples[len(f.samples)-1]
	for _, s := range slices.Backward(f.samples) {
		if all = all.with(s); now.Sub(s.from) >= d {
			break
		}
	}
	return all
}

func (f *feedback) update(measured extent, past sample, over bool, lag time.Duration) {
	declared := past.declared.high
	if over && f.correction > 1 && past.served > 0 {
		// Replicas that the correction holds back may be turning away some of the load, which then costs nothing.
		declared = past.served
	}
	least, most := measured.low/declared, math.Inf(1)
	if past.declared.low > 0 {
		most = measured.high / past.declared.low
	}
	switch {
	case most >= f.correction*(1-round.Slack):
		f.correction, f.confirmed, f.seen = min(max(f.correction, least), mostCorrected), f.at, measured.high
	case f.at.Sub(f.confirmed).Abs() > keepFor*lag: // or the count would follow other traffic up and down
		f.correction = max(most, 1)
	case f.seen > 0:
		// Members that do twice as much, with little more measured, were being charged for other traffic.
		f.correction = min(f.correction, max(most, f.seen/past.declared.low, 1))
	}
}

// correctBy makes a limit's costs so many times those that were declared.
func (l *limit) correctBy(correction float64) {
	by := correction / l.correction
	if l.correction = correction; by == 1 {
		return
	}
	l.cost.Accesses, l.cost.steady = l.cost.Accesses*by, l.cost.steady*by
	if perEvent := l.use.AccessesPerEvent; perEvent != nil {
		*perEvent *= by
	}
	if required := l.use.RequiredCapacity; required != nil {
		*required = (*required-l.reserved)*by + l.reserved
	}
}

// cutting reports whether a measured excess is lowering the count.
func (l *limit) cutting() bool {
	return l.loop != nil && l.loop.cutTo > 0 && l.cost.doubted == nil && l.capacity.doubted == nil
}

// spared returns the count under which a corrected budget does not take the object, given what the declared costs would allow.
func (r *run) spared(l *limit, declared int) int {
	if l.cutting() {
		return min(r.stay, l.loop.cutTo)
	}
	return min(r.stay, declared)
}
