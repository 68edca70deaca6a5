package engine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/forecasts"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/pkg/decide"
)

// record is what a leader saves of an object. It is a stored format: a field may be added, but none renamed.
type record struct {
	UID      string          `json:"uid,omitzero"`
	Target   string          `json:"target"`
	Startup  time.Duration   `json:"startup,omitzero"`
	Triggers []triggerRecord `json:"triggers"`

	saved time.Time
}

type triggerRecord struct {
	triggerID
	Memory json.RawMessage   `json:"memory,omitempty"`
	Valid  *validPolicy      `json:"valid,omitzero"`
	Usuals []forecasts.Usual `json:"usuals,omitempty"`
}

// triggerID tells a trigger from the others of its object, wherever it is in the list.
type triggerID struct {
	Name     string `json:"name,omitzero"`
	Metadata uint32 `json:"metadata"` // a hash
	Shadow   bool   `json:"shadow,omitzero"`
}

func identify(t *manifest.Trigger) triggerID {
	hash := fnv.New32a()
	fmt.Fprintf(hash, "%q", t.Spec().Metadata) // in the order of its keys
	return triggerID{Name: t.Spec().Name, Metadata: hash.Sum32(), Shadow: t.Shadow}
}

func targetOf(o *manifest.ScaledObject) string { return o.Target().Kind + "/" + o.Target().Name }

// pair returns, for each trigger, the index of the earlier one that it continues, or -1. A wrong history can end
// scaleDown's wait at once, and none only starts it again. So a pair must be beyond doubt.
func pair(earlier, triggers []triggerID) []int {
	pairs := slices.Repeat([]int{-1}, len(triggers))
	for _, same := range []func(a, b triggerID) bool{
		func(a, b triggerID) bool { return a.Metadata == b.Metadata },
		func(a, b triggerID) bool { return a.Name != "" && a.Name == b.Name },
		func(_, _ triggerID) bool { return true },
	} {
		var candidates [][2]int
		for i, t := range triggers {
			for j, before := range earlier {
				if pairs[i] < 0 && !slices.Contains(pairs, j) && before.Shadow == t.Shadow && same(before, t) {
					candidates = append(candidates, [2]int{i, j})
				}
			}
		}
		for _, c := range candidates {
			if !slices.ContainsFunc(candidates, func(other [2]int) bool { return (other[0] == c[0]) != (other[1] == c[1]) }) {
				pairs[c[0]] = c[1]
			}
		}
	}
	return pairs
}

func (o *object) ids() []triggerID {
	ids := make([]triggerID, len(o.triggers))
	for i, t := range o.triggers {
		ids[i] = t.id
	}
	return ids
}

// Records returns what a successor needs of each object, in the order of their keys.
func (e *Engine) Records() []leader.Record {
	now := e.now()
	objects := e.registry.all()
	records := make([]leader.Record, 0, len(objects))
	const roomForPolicies, mostForOne = 8 << 20, 64 << 10 // of the state's 20 MiB, and of a record's 128 KiB
	room := min(roomForPolicies/max(len(objects), 1), mostForOne)
	for _, o := range objects {
		r := record{UID: o.Metadata.UID, Target: targetOf(o.ScaledObject)}
		for _, t := range o.triggers {
			t.mu.Lock()
			memory, usuals, current := t.memory, t.usuals, now.Sub(t.rememberedAt).Abs() < time.Minute
			r.Startup = max(r.Startup, t.startup)
			t.mu.Unlock()
			saved := triggerRecord{triggerID: t.id, Valid: t.validToSave(room / len(o.triggers)), Usuals: usuals}
			if current { // the record will be dated now
				saved.Memory = memory.Save()
			}
			if current || saved.Valid != nil || usuals != nil {
				r.Triggers = append(r.Triggers, saved)
			}
		}
		if data, err := json.Marshal(r); err == nil && (len(r.Triggers) > 0 || r.Startup > 0) {
			records = append(records, leader.Record{Key: o.Key(), Data: data})
		}
	}
	slices.SortFunc(records, func(a, b leader.Record) int { return cmp.Compare(a.Key, b.Key) })
	return records
}

// Resume goes on from a predecessor's records. A trigger that has none keeps what this replica saw of it as a standby.
func (e *Engine) Resume(records []leader.Record) {
	e.editing.Lock()
	defer e.editing.Unlock()
	e.groups.mu.Lock()
	defer e.groups.mu.Unlock()
	e.inherited = make(map[objectKey]*record, len(records))
	for _, saved := range records {
		namespace, name, _ := strings.Cut(saved.Key, "/")
		r := &record{saved: saved.Saved}
		if err := json.Unmarshal(saved.Data, r); err != nil {
			e.log.Warn("ignoring an object's saved state, which is corrupt", "object", saved.Key, "error", err)
			continue
		}
		e.inherited[objectKey{namespace, name}] = r
	}
	for _, o := range e.registry.all() {
		for _, t := range o.triggers {
			t.interrupt()
		}
		if slices.ContainsFunc(o.triggers, func(t *Trigger) bool { return t.Err != nil || t.Rejected != nil }) {
			// The record may have its last valid policy.
			e.replace(keyOf(o.ScaledObject), e.build(o.ScaledObject, o.CompileServed(&e.Config().Platform, e.addresses)))
		} else {
			e.inherit(o)
		}
	}
}

// inherit gives an object's triggers their saved state, if it has not been claimed. The caller holds e.editing.
func (e *Engine) inherit(o *object) {
	key := keyOf(o.ScaledObject)
	r := e.inherited[key]
	if r == nil || len(o.triggers) == 0 {
		return
	}
	delete(e.inherited, key)
	if r.UID != o.Metadata.UID || r.Target != targetOf(o.ScaledObject) {
		return
	}
	earlier := make([]triggerID, len(r.Triggers))
	for i := range r.Triggers {
		earlier[i] = r.Triggers[i].triggerID
	}
	for i, j := range pair(earlier, o.ids()) {
		t := o.triggers[i]
		t.mu.Lock()
		t.startup = cmp.Or(max(r.Startup, 0), t.startup)
		if j >= 0 && t.Err != nil { // and so it is being built, and nothing else reads it yet
			t.offer(earlier[j], r.Triggers[j].Valid)
		}
		if j >= 0 {
			t.usuals = slices.Concat(r.Triggers[j].Usuals, t.usuals)
		}
		if j >= 0 && r.Triggers[j].Memory != nil {
			if memory, err := decide.RestoreMemory(r.Triggers[j].Memory, r.saved); err == nil {
				t.memory, t.rememberedAt = memory, e.now()
			} else {
				e.log.Warn("ignoring an object's saved state, which is corrupt", "object", o.Key(), "error", err)
			}
		}
		t.mu.Unlock()
	}
}
