package refresh

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestWheelPassesEveryFeedThatIsDueAndFewOthers(t *testing.T) {
	const interval = 15 * time.Second
	dice, now := rand.New(rand.NewPCG(1, 1)), time.Unix(1_800_000_000, 0)
	w, feeds := &wheel{interval: interval}, make([]*feed, 1000)
	for i := range feeds {
		feeds[i] = &feed{hash: dice.Uint64()}
		w.add(feeds[i])
	}
	gone, feeds := feeds[0], feeds[1:]
	w.remove(gone)
	w.turn(now)

	steps := []time.Duration{0, 25 * time.Millisecond, 25 * time.Millisecond, 25 * time.Millisecond, time.Second, interval - time.Nanosecond, interval, time.Hour, -25 * time.Millisecond, -time.Hour}
	for range 500 {
		step := steps[dice.IntN(len(steps))]
		before := now
		now = now.Add(step)
		passed := map[*feed]bool{}
		for f := range w.turn(now) {
			passed[f] = true
		}
		if slices.ContainsFunc(feeds, func(f *feed) bool { return w.slot(f, now) != w.slot(f, before) && !passed[f] }) {
			t.Fatalf("a step of %v missed a feed that is due", step)
		}
		if passed[gone] {
			t.Fatal("a feed that was removed was passed")
		}
		if step == 25*time.Millisecond && len(passed) > len(feeds)/50 {
			t.Fatalf("one tick passed %d of %d feeds", len(passed), len(feeds))
		}
	}
}
