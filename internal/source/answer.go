package source

import (
	"sync"

	"github.com/headroom/headroom/pkg/decide"
)

// Answer is the series that a query gave.
type Answer struct {
	table[float64]
	count      int // more than its rows when those were not wanted
	notNumbers error
	triggers   map[TriggerID]TriggerValue

	mu   sync.Mutex
	pods map[podsKey]*decide.Reading // large ones, made once, since all of a namespace's objects may match the same pods
}

// Size returns the number of series stored.
func (a *Answer) Size() int {
	if a == nil {
		return 0
	}
	return len(a.rows)
}
