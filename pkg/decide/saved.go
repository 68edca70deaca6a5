package decide

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/headroom/headroom/pkg/decide/internal/budgets"
	"github.com/headroom/headroom/pkg/decide/internal/history"
	"github.com/headroom/headroom/pkg/decide/internal/holds"
	"github.com/headroom/headroom/pkg/decide/internal/signals"
	"github.com/headroom/headroom/pkg/decide/internal/suspect"
	"github.com/headroom/headroom/pkg/decide/internal/windows"
)

// savedMemory is a stored format. A field may be added, but none renamed or given another meaning.
type savedMemory struct {
	Replicas int               `json:"replicas,omitzero"`
	Shrunk   history.SavedTime `json:"shrunk,omitzero"`
	savedHolds
	savedBudgets
	Signals []signals.Saved `json:"signals,omitempty"`
	Suspect suspect.Saved   `json:"suspect,omitzero"`
	Floors  []windows.Saved `json:"floors,omitempty"`
}

// The fields of these are stored beside the others.
type (
	savedHolds   = holds.Saved
	savedBudgets = budgets.Saved
)

// Save returns what another replica of headroom needs to go on from this memory, as JSON for [RestoreMemory].
func (m Memory) Save() []byte {
	data, _ := json.Marshal(m.copy().save()) // fails only for NaN or infinity, which no usable reading is
	return data
}

func (m *memory) save() savedMemory {
	return savedMemory{
		Replicas:     m.replicas,
		Shrunk:       history.SaveTime(m.shrunkAt),
		savedHolds:   m.holds.Save(),
		savedBudgets: m.budgets.Save(m.lastDecided),
		Signals:      m.signals.Save(m.lastDecided),
		Suspect:      m.suspect.Save(),
		Floors:       m.windows.Save(),
	}
}

// RestoreMemory reads what [Memory.Save] returned at a time.
func RestoreMemory(data []byte, at time.Time) (Memory, error) {
	var saved savedMemory
	if err := json.Unmarshal(data, &saved); err != nil {
		return Memory{}, err
	}
	m := &memory{lastDecided: at, interrupted: true, replicas: saved.Replicas, shrunkAt: saved.Shrunk.Restore()}
	m.windows.Restore(saved.Floors)
	err := cmp.Or(
		m.budgets.Restore(saved.savedBudgets),
		m.holds.Restore(saved.savedHolds),
		m.signals.Restore(saved.Signals),
		m.suspect.Restore(saved.Suspect),
		history.CheckCounts(saved.Replicas),
	)
	if err != nil {
		return Memory{}, err
	}
	return Memory{m}, nil
}
