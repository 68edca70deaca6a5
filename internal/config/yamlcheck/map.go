package yamlcheck

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/text/format"
)

// Map is a mapping being read. The keys that Get is asked for are the known ones.
type Map struct {
	Node
	keys   []string
	values map[string]*yaml.Node
	under  *Map
	known  []string // in the order asked for, with repeats
}

// Map opens the value as a mapping. An absent value gives an empty one.
func (n Node) Map() *Map {
	m := &Map{Node: n, values: map[string]*yaml.Node{}}
	if n.IsMap() {
		m.collect(n.yaml, false)
	} else if n.Present() {
		n.Fail("yaml.notAMap")
	}
	if n.base != nil && n.base.IsMap() {
		m.under = n.base.Map()
	}
	return m
}

// collect reads a mapping's pairs. Those that a << key merges in yield to the ones written out.
func (m *Map) collect(mapping *yaml.Node, merged bool) {
	var merges []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := resolve(pair[0]), resolve(pair[1])
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merges = append(merges, value.Content...)
		case key.Tag == "!!merge":
			merges = append(merges, value)
		case m.values[key.Value] == nil:
			m.keys = append(m.keys, key.Value)
			m.values[key.Value] = value
		case !merged:
			m.own(key.Value).Fail("yaml.keyTwice")
		}
	}
	for _, other := range merges {
		if other = resolve(other); other.Kind == yaml.MappingNode {
			m.collect(other, true)
		} else {
			m.own("<<").Fail("yaml.badMerge")
		}
	}
}

func (m *Map) own(key string) Node {
	path := format.Clip(key, 64)
	if m.path != "" {
		path = m.path + "." + path
	}
	n := m.child(m.values[key], path)
	n.key = key
	return n
}

// Get returns the value at key, which may be absent, and marks the key as known.
func (m *Map) Get(key string) Node {
	m.known = append(m.known, key)
	if m.under == nil {
		return m.own(key)
	}
	return m.own(key).Over(m.under.Get(key))
}

// Keys lists the keys of a map whose keys are the user's to choose.
func (m *Map) Keys() []string {
	keys := slices.Clone(m.keys)
	if m.under != nil {
		for _, key := range m.under.Keys() {
			if m.values[key] == nil {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// Strings reads a map of text to text.
func (n Node) Strings() map[string]string {
	m, out := n.Map(), map[string]string{}
	for _, key := range m.Keys() {
		if text, ok := m.Get(key).Text(); ok {
			out[key] = text
		}
	}
	return out
}

// Done reports every key that Get was not asked for.
func (m *Map) Done() {
	sorted := slices.Clone(m.known)
	slices.Sort(sorted)
	for _, key := range m.keys {
		if _, known := slices.BinarySearch(sorted, key); !known && !m.problems.Full() {
			m.own(key).Fail("yaml.unknownKey", Suggest(key, m.knownKeys()))
		}
	}
}

func (m *Map) knownKeys() (keys []string) {
	seen := map[string]bool{}
	for _, key := range m.known {
		if !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	return keys
}
