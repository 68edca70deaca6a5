package holds

import (
	"time"

	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// waitsMemory is what has been asked for throughout scaleUp and scaleDown.
type waitsMemory struct {
	highs        history.Peak
	negatedLows  history.Peak
	idleSince    time.Time // no signal has asked for replicas from above its activeAbove
	doubtedSince time.Time // some signal has been in doubt
}

// untilAskedForLongEnough moves the count only as far as the signals have asked for throughout scaleUp or scaleDown.
func untilAskedForLongEnough(f *observed.Facts, asked rule.Demand, memory *Memory) (r rule.Ruling) {
	m := &memory.waits
	m.idleSince = history.Since(m.idleSince, !asked.Awake, f.Now)
	m.doubtedSince = history.Since(m.doubtedSince, asked.Doubt != rule.NoDoubt, f.Now)
	if f.NoPast || len(f.Policy.Signals) == 0 {
		return r
	}
	m.waitToScaleUp(f, &asked, &r)
	m.waitToScaleDown(f, &asked, &r)
	return r
}

func (m *waitsMemory) waitToScaleUp(f *observed.Facts, asked *rule.Demand, r *rule.Ruling) {
	wait := f.Policy.ScaleUpFor
	m.negatedLows = m.negatedLows.Add(f.Now, -asked.Replicas, wait, 0)
	negatedLowest, _ := m.negatedLows.Highest(f.Now)
	allowed := max(f.Replicas, -negatedLowest)
	if wait > 0 && asked.Replicas > allowed {
		r.Add(rule.AtMost(rule.Rule{Kind: rule.ByScaleUp}, allowed, message.New("wait.scaleUp", wait)))
	}
}

func (m *waitsMemory) waitToScaleDown(f *observed.Facts, asked *rule.Demand, r *rule.Ruling) {
	wait := f.Policy.ScaleDownWait(f.HPA.ScaleDownWindow())
	m.highs = m.highs.Add(f.Now, m.highToRecord(f, asked), wait, history.UnknownHigh)
	highest, ago := m.highs.Highest(f.Now)
	kept := min(f.Replicas, highest)
	if wait <= 0 || asked.Replicas >= kept {
		return
	}

	reason := message.New("wait.scaleDown", wait)
	if highest == history.UnknownHigh {
		reason = message.New("wait.noHistory", ago.Truncate(time.Second), wait)
	}
	hold := rule.Hold(rule.Rule{Kind: rule.ByScaleDown}, kept, reason)
	hold.Wakes = f.Within(m.idleSince, wait) // replicas under activeAbove are kept for one wait, and no longer
	r.Add(hold)
}

// highToRecord is what scaleDown records of this decision. A hold at N starts the wait again, so a short one is
// recorded as what was last asked for. Otherwise a failover, or one failed query, every half hour would keep an
// hour's wait from ending.
func (m *waitsMemory) highToRecord(f *observed.Facts, asked *rule.Demand) int {
	wait := f.Policy.ScaleDownWait(f.HPA.ScaleDownWindow())
	isShort := f.Now.Sub(m.doubtedSince) <= min(time.Minute, wait/2)
	isPassing := asked.Doubt == rule.Learning || asked.Doubt == rule.Doubtful && isShort
	if isPassing && !f.Target.RollingOut && m.highs.Span() == wait {
		return max(asked.Certain, m.highs.Current())
	}
	return asked.Replicas
}

// Asked records replicas that something other than the signals asked for, so that scaleDown waits before removing them.
func (m *Memory) Asked(replicas int) { m.waits.highs = m.waits.highs.Raise(replicas) }

// Woken records that something other than the signals has kept the object active.
func (m *Memory) Woken() { m.waits.idleSince = time.Time{} }
