package engine

import (
	"encoding/json"
	"slices"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/engine/leader"
)

// A refused config is refused only by the replicas that have the old one. Their successor starts from the refused
// file, so it is handed the entries that this takes away, for the triggers that would break without them.

// formerKey is that of their record. No object has it.
const formerKey = "/former-config"

// formerEntries is a stored format: a field may be added, but none renamed.
type formerEntries struct {
	Text string `json:"entries"`

	platform *decode.Platform // the config in force, with them
}

// keepFormer makes these the former entries, under the config in force. The caller holds e.editing.
func (e *Engine) keepFormer(text string) {
	if text == "" {
		e.former.Store(nil)
		return
	}
	platform, err := e.Config().Platform.WithEntries(text)
	if err != nil {
		e.log.Warn("ignoring the entries of the former config, which do not fit this one", "error", err)
		e.former.Store(nil)
		return
	}
	e.former.Store(&formerEntries{text, platform})
}

// noteRefusal keeps what a refused config would take away. The caller holds e.editing.
func (e *Engine) noteRefusal(refused *decode.Platform) {
	inUse := &e.Config().Platform
	if e.formerIsUsed() {
		inUse = e.former.Load().platform
	}
	e.keepFormer(inUse.EntriesLostIn(refused))
}

func (e *Engine) formerIsUsed() bool {
	usesIt := func(t *Trigger) bool { return t.usesFormer }
	return e.former.Load() != nil && slices.ContainsFunc(e.registry.triggers("", ""), usesIt)
}

// tryFormer offers entries to the triggers that compile builds. If none needs them, the others are kept instead.
// The caller holds e.editing.
func (e *Engine) tryFormer(offered, others string, compile func()) {
	e.keepFormer(offered)
	compile()
	if !e.formerIsUsed() {
		e.keepFormer(others)
	}
}

func (e *Engine) formerText() string {
	former := e.former.Load()
	if former == nil {
		return ""
	}
	return former.Text
}

func (e *Engine) appendFormer(records []leader.Record) []leader.Record {
	former := e.former.Load()
	if former == nil {
		return records
	}
	data, _ := json.Marshal(former) // a string cannot fail
	return append(records, leader.Record{Key: formerKey, Data: data})
}

// formerIn returns the entries in a predecessor's records, or nothing.
func formerIn(records []leader.Record) string {
	var former formerEntries
	i := slices.IndexFunc(records, func(r leader.Record) bool { return r.Key == formerKey })
	if i >= 0 {
		_ = json.Unmarshal(records[i].Data, &former) // decodeRecords logs one that is corrupt
	}
	return former.Text
}
