// Package history is the ways in which rules remember the past, and how those are stored.
//
// Every type is a value: adding to one returns another, and never changes the old one. The Saved types here and in the
// rules' packages are a stored format. A field may be added, but none renamed or given another meaning. They leave out
// whatever changes at every decision, so that a memory is saved only when something has happened.
package history

import (
	"errors"
	"time"

	"github.com/headroom/headroom/pkg/policy"
)

// Since returns when a condition became true, given when it had at the last look, or zero if it is false.
func Since(began time.Time, isTrue bool, now time.Time) time.Time {
	switch {
	case !isTrue:
		return time.Time{}
	case began.IsZero() || began.After(now):
		return now
	}
	return began
}

// SavedTime is in Unix milliseconds, and 0 for the zero time.
type SavedTime int64

// SaveTime returns a time as it is stored.
func SaveTime(t time.Time) SavedTime {
	if t.IsZero() {
		return 0
	}
	return SavedTime(t.UnixMilli())
}

// Restore undoes SaveTime.
func (t SavedTime) Restore() time.Time {
	if t == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(t))
}

// CheckCounts refuses stored counts that no decision can have left.
func CheckCounts(counts ...int) error {
	for _, count := range counts {
		if count < 0 || count > policy.MaxReplicas+1 {
			return errors.New("a count is out of range")
		}
	}
	return nil
}
