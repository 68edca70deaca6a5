package engine

import (
	"cmp"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/pkg/policy"
)

// This file is what becomes of a trigger whose policy is invalid.

// validPolicy is a trigger's metadata at a time when it had no error. It is part of a saved record.
type validPolicy struct {
	Generation int64             `json:"generation,omitzero"` // of the ScaledObject
	Metadata   map[string]string `json:"metadata"`
}

// offer gives a trigger an earlier one's valid policy, if they have the same name and it knows of none that is later.
func (t *Trigger) offer(from triggerID, valid *validPolicy) {
	if valid != nil && from.Name == t.id.Name && (t.valid == nil || valid.Generation > t.valid.Generation) {
		t.valid = valid
	}
}

// recover has a broken trigger decide by its last valid policy or, with none, keep its part of shared budgets.
func (e *Engine) recover(t, before *Trigger) {
	problem := t.Err
	if t.valid != nil {
		t.FallBack(&e.Config().Platform, t.valid.Metadata)
	}
	if t.runs = t.Policy; t.Err != nil {
		t.runs = salvage(t.Trigger, before)
	}
	if before == nil || before.Err == nil && before.Rejected == nil || (before.Err == nil) != (t.Err == nil) ||
		cmp.Or(before.Err, before.Rejected).Error() != problem.Error() {
		e.log.Warn("bad policy", "error", problem, "lastValidInForce", t.Err == nil)
	}
}

// salvage returns the policy that best says what a broken trigger's pods still cost shared budgets.
func salvage(broken *manifest.Trigger, before *Trigger) *policy.Policy {
	candidates := []*policy.Policy{broken.Policy, nil, decode.Salvage(broken.Err)}
	if before != nil {
		candidates[1] = before.runs
	}
	for _, p := range candidates {
		if p != nil && p.Shares() {
			return p
		}
	}
	return nil
}

// validToSave returns the trigger's valid policy for a record, or nil. One that is no longer in the cluster is always
// saved. Any other is only for an edit that is made while headroom is down, and must fit in room bytes.
func (t *Trigger) validToSave(room int) *validPolicy {
	if t.valid == nil {
		return nil
	}
	saved := &validPolicy{t.valid.Generation, decode.PolicyKeys(t.valid.Metadata)}
	for _, value := range saved.Metadata {
		room -= len(value)
	}
	if room < 0 && t.Err == nil && t.Rejected == nil {
		return nil
	}
	return saved
}
