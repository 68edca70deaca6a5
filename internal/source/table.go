package source

import (
	"hash/maphash"
	"slices"
	"strings"
	"sync"

	"github.com/headroom/headroom/pkg/policy"
)

// table is the series of a reply. It is indexed by each label that is matched on, so that every object of a
// fleet finds its rows in constant time. Pod names, which are most of the values, seldom are.
type table[T any] struct {
	rows []Series[T]

	indexing sync.Mutex
	indexes  map[string]*index // for each label's name that some row has; nil until it is matched on
}

// find returns the rows that have every label of match, in their order.
func (t *table[T]) find(match []policy.Label) []Series[T] {
	if len(match) == 0 {
		return t.rows
	}
	candidates, narrowed := t.candidates(match)
	if !narrowed {
		return slices.DeleteFunc(slices.Clone(t.rows), func(r Series[T]) bool { return !r.Labels.matches(match) })
	}
	found := make([]Series[T], 0, len(candidates))
	for _, row := range candidates {
		if t.rows[row].Labels.matches(match) {
			found = append(found, t.rows[row])
		}
	}
	return found
}

// candidates returns the numbers of the rows that may match. It reports false if any row may.
func (t *table[T]) candidates(match []policy.Label) (fewest []int32, narrowed bool) {
	for _, l := range match {
		if l.Value == "" {
			continue // it matches the rows that lack the label
		}
		rows := t.index(l.Name).mayHave(l.Value)
		if !narrowed || len(rows) < len(fewest) {
			fewest, narrowed = rows, true
		}
	}
	return fewest, narrowed
}

// index returns nil if no row has the label. A new name costs a pass over the rows. The first pass notes every
// name, so one that no row has costs nothing.
func (t *table[T]) index(name string) *index {
	t.indexing.Lock()
	defer t.indexing.Unlock()
	if t.indexes == nil {
		t.indexes = map[string]*index{}
		for _, r := range t.rows {
			for label := range r.Labels.each() {
				found, _, _ := strings.Cut(label, afterName)
				t.indexes[found] = nil
			}
		}
	}
	if built, exists := t.indexes[name]; built != nil || !exists {
		return built
	}
	t.indexes[name] = newIndex(len(t.rows), func(row int) string { return t.rows[row].Labels.Get(name) })
	return t.indexes[name]
}

// index groups rows by the hash of one label's value. It takes 8 bytes for each row and has no pointers for the
// collector to follow. A map of slices takes about 90 bytes for each value.
type index struct {
	seed   maphash.Seed
	rows   []int32 // bucket by bucket, and in their order within each
	starts []int32 // of each bucket in rows, and then the end of the last
}

func newIndex(rows int, valueOf func(row int) string) *index {
	x := &index{seed: maphash.MakeSeed(), rows: make([]int32, rows), starts: make([]int32, rows+1)}
	buckets := make([]int32, rows)
	for row := range buckets {
		buckets[row] = x.bucket(valueOf(row))
		x.starts[buckets[row]]++
	}
	// The counts become each bucket's end, which moves back to its start as the bucket is filled.
	for bucket := range rows {
		x.starts[bucket+1] += x.starts[bucket]
	}
	for row, bucket := range slices.Backward(buckets) {
		x.starts[bucket]--
		x.rows[x.starts[bucket]] = int32(row)
	}
	return x
}

func (x *index) bucket(value string) int32 {
	return int32(maphash.String(x.seed, value) % uint64(len(x.rows)))
}

// mayHave returns the rows that have a value, and those of the other values in its bucket.
func (x *index) mayHave(value string) []int32 {
	if x == nil {
		return nil
	}
	bucket := x.bucket(value)
	return x.rows[x.starts[bucket]:x.starts[bucket+1]]
}
