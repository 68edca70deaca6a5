package source

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/headroom/headroom/pkg/policy"
)

// Labels is a series' labels in one string, which for a fleet's 50,000 pods takes a fifth of what maps do.
type Labels string

// Neither byte is UTF-8, so neither is in a label.
const afterName, afterValue = "\xfe", "\xff"

// UnmarshalJSON reads an object of names and values.
func (s *Labels) UnmarshalJSON(data []byte) error {
	var labels map[string]string
	err := json.Unmarshal(data, &labels)
	packed := make([]byte, 0, 256)
	for name, value := range labels {
		packed = appendLabel(packed, policy.Label{Name: name, Value: value})
	}
	*s = Labels(packed)
	return err
}

func appendLabel(packed []byte, l policy.Label) []byte {
	return append(append(append(append(packed, l.Name...), afterName...), l.Value...), afterValue...)
}

func pack(labels []policy.Label) Labels {
	packed := make([]byte, 0, 256)
	for _, l := range labels {
		packed = appendLabel(packed, l)
	}
	return Labels(packed)
}

// each yields the labels, still packed.
func (s Labels) each() iter.Seq[string] { return strings.SplitAfterSeq(string(s), afterValue) }

// Get returns a label's value, or nothing.
func (s Labels) Get(name string) string {
	for label := range s.each() {
		if found, value, _ := strings.Cut(label, afterName); found == name {
			return strings.TrimSuffix(value, afterValue)
		}
	}
	return ""
}

func (s Labels) matches(match []policy.Label) bool {
	return !slices.ContainsFunc(match, func(l policy.Label) bool { return s.Get(l.Name) != l.Value })
}

func describe(match []policy.Label) string {
	parts := make([]string, len(match))
	for i, l := range match {
		parts[i] = fmt.Sprintf("%s=%q", l.Name, l.Value)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// table is the series of a reply. It is indexed by each label that is matched on, so that every object of a
// fleet finds its rows in constant time. Pod names, which are most of the values, seldom are.
type table[T any] struct {
	rows []Series[T]

	indexing sync.Mutex
	indexes  map[string]map[string][]int32 // by a label's name, then by its value
}

// find returns the rows that have every label of match.
func (t *table[T]) find(match []policy.Label) []Series[T] {
	if len(match) == 0 {
		return t.rows
	}
	var fewest []int32
	narrowed := false
	for _, l := range match {
		if l.Value == "" {
			continue // it matches the rows that lack the label
		}
		if having := t.index(l.Name)[l.Value]; !narrowed || len(having) < len(fewest) {
			fewest, narrowed = having, true
		}
	}
	candidates := make([]Series[T], len(fewest))
	for i, at := range fewest {
		candidates[i] = t.rows[at]
	}
	if !narrowed {
		candidates = slices.Clone(t.rows)
	}
	return slices.DeleteFunc(candidates, func(r Series[T]) bool { return !r.Labels.matches(match) })
}

// index costs a pass over the rows for a new name. The first pass notes every name, so one that no row has costs nothing.
func (t *table[T]) index(name string) map[string][]int32 {
	t.indexing.Lock()
	defer t.indexing.Unlock()
	if t.indexes == nil {
		t.indexes = map[string]map[string][]int32{}
		for _, r := range t.rows {
			for label := range r.Labels.each() {
				found, _, _ := strings.Cut(label, afterName)
				t.indexes[found] = nil
			}
		}
	}
	index, exists := t.indexes[name]
	if exists && index == nil {
		index = map[string][]int32{}
		for i, r := range t.rows {
			value := r.Labels.Get(name)
			index[value] = append(index[value], int32(i))
		}
		t.indexes[name] = index
	}
	return index
}
