package leader

import (
	"maps"
	"slices"
	"strings"
)

// MaxParts is the most parts that the state has. They are numbered from 0. The chart's Role names that many ConfigMaps.
const MaxParts = 32

// Sizes are before compression, so a part fits a ConfigMap's 1 MiB even if its records do not compress at all.
const (
	maxRecordBytes = 128 << 10
	fillBytes      = 640 << 10 // a part takes new records while it is smaller than this
	maxPartBytes   = fillBytes + maxRecordBytes
	maxStateBytes  = MaxParts * fillBytes
)

// layout is the part that each key is in. A record stays in its part while it fits: parts are written one
// by one, so a crash could lose a record that is on its way from one to another.
type layout map[string]int

// place divides records into parts, and returns the new layout. They must have been through [trim].
func (l layout) place(records []Record) (parts [MaxParts][]Record, next layout) {
	next = make(layout, len(records))
	var sizes [MaxParts]int
	for _, r := range records {
		if part, ok := l[r.Key]; ok && sizes[part]+r.size() <= maxPartBytes {
			next[r.Key] = part
			sizes[part] += r.size()
		}
	}
	for _, r := range records {
		part, ok := next[r.Key]
		if !ok {
			part = slices.IndexFunc(sizes[:], func(size int) bool { return size < fillBytes })
			next[r.Key] = part
			sizes[part] += r.size()
		}
		parts[part] = append(parts[part], r)
	}
	return parts, next
}

// trim leaves out records that are too large. If the rest are too many, the namespaces that take the most
// space lose some, so that one tenant cannot push out another.
func trim(records []Record) (kept []Record, dropped []string) {
	sizes := map[string]int{}
	for _, r := range records {
		if r.size() <= maxRecordBytes {
			sizes[r.namespace()] += r.size()
		}
	}
	share := fairShare(slices.Sorted(maps.Values(sizes)), maxStateBytes)
	clear(sizes)
	kept = make([]Record, 0, len(records))
	for _, r := range records {
		if r.size() > maxRecordBytes || sizes[r.namespace()]+r.size() > share {
			dropped = append(dropped, r.Key)
			continue
		}
		sizes[r.namespace()] += r.size()
		kept = append(kept, r)
	}
	return kept, dropped
}

// fairShare returns the highest limit on each size under which their sum fits the space.
func fairShare(ascending []int, space int) int {
	left := space
	for i, size := range ascending {
		even := left / (len(ascending) - i)
		if size > even {
			return even
		}
		left -= size
	}
	return space
}

func (r Record) namespace() string {
	namespace, _, _ := strings.Cut(r.Key, "/")
	return namespace
}
