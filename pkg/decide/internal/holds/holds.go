// Package holds keeps the count from following the signals when they may be wrong, or have not asked for long enough.
//
// To add a hold, write a function in a file of its own, list it in [All], and give its sentences to the locales.
// If it returns a [rule.Hold], no other rule has to know of it. There are four choices to make:
//
//   - If it distrusts readings, it skips a policy with no signals, whose windows may then still close.
//   - It keeps Facts.Replicas. Only one that is about a lost cluster needs HighestPossibleReplicas, since
//     whileOutdated keeps that for all of them.
//   - It sets Doubt if the readings themselves may be too low. A replica that is cut off then does not trust its count.
//   - Its rule is [rule.ByHold], unless users need a boundBy of its own, which is a new [rule.Kind].
package holds

import (
	"cmp"

	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/observed"
	"github.com/headroom/headroom/pkg/decide/internal/rule"
)

// A Hold is given what the rules before it ask for.
type Hold func(f *observed.Facts, asked rule.Demand, m *Memory) rule.Ruling

// All are the holds, in the order in which they apply.
var All = []Hold{
	duringRollout,
	whilePodsAreUnready,
	untilAskedForLongEnough,
	whileOutdated,
}

// Memory is what the holds remember.
type Memory struct {
	pods  podsMemory
	waits waitsMemory
}

// Saved is a Memory as it is stored.
type Saved struct {
	Serving int                `json:"serving,omitzero"`
	Unready history.SavedTime  `json:"unready,omitzero"`
	Idle    history.SavedTime  `json:"idle,omitzero"`
	Doubted history.SavedTime  `json:"doubted,omitzero"`
	Highs   *history.SavedPeak `json:"highs,omitzero"`
	Lows    *history.SavedPeak `json:"lows,omitzero"`
}

// Save returns what another replica of headroom needs.
func (m *Memory) Save() Saved {
	return Saved{
		Serving: m.pods.mostReady,
		Unready: history.SaveTime(m.pods.lastUnready),
		Idle:    history.SaveTime(m.waits.idleSince),
		Doubted: history.SaveTime(m.waits.doubtedSince),
		Highs:   m.waits.highs.Save(),
		Lows:    m.waits.negatedLows.Save(),
	}
}

// Restore undoes Save.
func (m *Memory) Restore(s Saved) error {
	highs, highsErr := s.Highs.Restore(+1)
	lows, lowsErr := s.Lows.Restore(-1)
	m.pods = podsMemory{mostReady: s.Serving, lastUnready: s.Unready.Restore()}
	m.waits = waitsMemory{
		highs:        highs,
		negatedLows:  lows,
		idleSince:    s.Idle.Restore(),
		doubtedSince: s.Doubted.Restore(),
	}
	return cmp.Or(highsErr, lowsErr, history.CheckCounts(s.Serving))
}
