package decide_test

import (
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

const saleOf16 = `{startup: 1m, windows: [{name: sale, start: "12:30", end: "13:00", min: 16}]}`

// inTurn makes the app a StatefulSet that starts with 4 pods, whose new ones each take so long.
func (l *timeline) inTurn(startup time.Duration) (ready func() int) {
	l.hpa.Spec.Min = 4
	var pods []decide.Pod
	for range 4 {
		pods = append(pods, decide.Pod{Created: noon.Add(-time.Hour), Ready: true})
	}
	target := decide.Target{PodsKnown: true}
	l.adjust = func(o *decide.Observation) {
		last := &pods[len(pods)-1]
		last.Ready = o.Now.Sub(last.Created) >= startup
		if last.Ready && len(pods) < l.replicas {
			pods = append(pods, decide.Pod{Created: o.Now})
		}
		target.Pods = pods
		o.Target.Order = decide.StartOrder{InTurn: true}
		o.Target.PodsKnown = true
		o.Target.Pods = pods
		o.Target.Running = len(pods)
	}
	return func() int { return target.CountPods(l.now, 0).Ready }
}

func TestPodsThatStartInTurnAreAllReadyAtAWindowsStart(t *testing.T) {
	l := newTimeline(t, saleOf16, 4)
	ready := l.inTurn(time.Minute)
	l.expect(15*time.Minute, 4)
	opens := l.last.Windows[0].Opens
	for range 15 {
		l.restartScaler() // so that only the lead itself keeps the floor open
		l.now, _ = l.run(l.now, time.Minute)
		if got := l.last.Windows[0].Opens; !got.Equal(opens) {
			t.Fatalf("with %d ready the floor opens at %v, and at first at %v", ready(), got, opens)
		}
		l.wantSaid("!are ready or on time")
	}
	if ready() != 16 {
		t.Errorf("%d of 16 are ready at the start", ready())
	}
}

func TestPodsThatStartInTurnTooSlowlyAreWarnedOfBeforeTheStart(t *testing.T) {
	l := newTimeline(t, `{startup: 1m, windows: [{name: sale, start: "12:30", end: "13:00", min: 16, lead: 5m}]}`, 4)
	l.inTurn(time.Minute)
	l.now, _ = l.run(l.now, 27*time.Minute)
	l.wantSaid("only 9 are ready or on time")
}

func TestTheTimeThatNewPodsTake(t *testing.T) {
	for name, c := range map[string]struct {
		order decide.StartOrder
		pods  int
		want  time.Duration
	}{
		"all at once":        {decide.StartOrder{}, 12, time.Minute},
		"none to start":      {decide.StartOrder{InTurn: true}, -3, time.Minute},
		"in turn":            {decide.StartOrder{InTurn: true}, 12, 12*time.Minute + 11*time.Second},
		"with a wait":        {decide.StartOrder{InTurn: true, MinReady: 29 * time.Second}, 3, 4 * time.Minute},
		"too many for a day": {decide.StartOrder{InTurn: true}, 1 << 40, 24*time.Hour + time.Minute},
	} {
		if got := c.order.Time(c.pods, time.Minute); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}
