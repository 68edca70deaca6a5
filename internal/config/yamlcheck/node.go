package yamlcheck

import (
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/text/message"
)

// Node is a place in a document. It may be absent, and it may lie over a base that supplies what it leaves out.
type Node struct {
	yaml      *yaml.Node
	path, key string
	base      *Node
	inherited bool
	problems  *Problems
}

// Flag lets a flag's value be read, and its faults worded, like a document's.
func (ps *Problems) Flag(place, text string) Node {
	return ps.Root(&yaml.Node{Kind: yaml.ScalarNode, Value: text}, place)
}

// Option is Flag for one that is absent if its text is empty.
func (ps *Problems) Option(place, text string) Node {
	if text == "" {
		return ps.Root(nil, place)
	}
	return ps.Flag(place, text)
}

// Over lays n over base: maps merge by key and named lists by name. A null in n removes the base's value.
func (n Node) Over(base Node) Node {
	switch {
	case !base.Present():
		return n
	case !n.Present():
		return base.inherit()
	case isNull(n.yaml):
		n.yaml = nil
		return n
	}
	n.base = &base
	return n
}

func (n Node) inherit() Node {
	n.inherited = true
	return n
}

// Alone returns n without its base.
func (n Node) Alone() Node {
	n.base = nil
	return n
}

// Absent returns the same place with no value.
func (n Node) Absent() Node {
	n.yaml = nil
	return n
}

// Inherited reports whether the value came from a base, not from the document laid over it.
func (n Node) Inherited() bool { return n.inherited }

// Present reports whether the document has this value.
func (n Node) Present() bool { return n.yaml != nil }

// IsMap reports whether the value is a mapping.
func (n Node) IsMap() bool { return n.Present() && n.yaml.Kind == yaml.MappingNode }

// IsList reports whether the value is a sequence.
func (n Node) IsList() bool { return n.Present() && n.yaml.Kind == yaml.SequenceNode }

// Path returns where the value is, as in signals[0].perReplica.
func (n Node) Path() string { return n.path }

// YAML returns the value as parsed, or nil.
func (n Node) YAML() *yaml.Node { return n.yaml }

// Key returns the key that the value is at, or nothing for the root or an entry of a list.
func (n Node) Key() string { return n.key }

// Fail records a problem at this place, as a message's code and arguments.
func (n Node) Fail(code string, args ...any) {
	n.problems.Add(Problem{Path: n.path, Message: message.New(code, args...)})
}

// FailWith records an error at this place. If its subject is still open, that is the value.
func (n Node) FailWith(err error) {
	n.problems.Add(Problem{Path: n.path, Message: message.Of(err).About(n.quoted())})
}

// Full reports whether the document has so many problems that further ones are dropped.
func (n Node) Full() bool { return n.problems.Full() }

// Watch returns a function that reports whether no problem has been added since.
func (n Node) Watch() (sound func() bool) { return n.problems.Watch() }

// Lack records that something is absent at this place.
func (n Node) Lack(code string, args ...any) {
	n.problems.Add(Problem{Path: n.path, Message: message.New(code, args...), Missing: true})
}

// Need records a problem if the value is absent. The code is of the advice on what to give.
func (n Node) Need(advice string) Node {
	if !n.Present() {
		n.Lack("yaml.missing", message.New(advice))
	}
	return n
}

func (n Node) child(value *yaml.Node, path string) Node {
	return Node{yaml: resolve(value), path: path, inherited: n.inherited, problems: n.problems}
}

// Items returns a list's entries. A lone scalar is a list of one, and a null is an empty list.
func (n Node) Items(limit int) []Node {
	switch {
	case !n.Present() || isNull(n.yaml):
		return nil
	case n.IsMap():
		n.Fail("yaml.notAList")
		return nil
	case !n.IsList():
		return []Node{n.Alone()}
	case len(n.yaml.Content) > limit:
		n.Fail("yaml.tooManyEntries", len(n.yaml.Content), limit)
		return nil
	}
	items := make([]Node, len(n.yaml.Content))
	for i, item := range n.yaml.Content {
		items[i] = n.child(item, fmt.Sprintf("%s[%d]", n.path, i))
	}
	return items
}

var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_. -]{0,62}$`)

// Named visits a list of maps that each have a unique name, and then checks each for unknown keys.
// The base's entries come first, each under the entry of the same name if there is one.
func (n Node) Named(limit int, visit func(name string, entry *Map)) {
	items := n.Items(limit)
	if n.base != nil {
		items = mergeByName(n.base.Items(limit), items)
	}
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		entry := item.Map()
		if !item.IsMap() {
			continue
		}
		key := entry.Get("name").Need("give.name")
		name, ok := key.Text()
		switch {
		case ok && !validName.MatchString(name):
			key.Reject("yaml.notAName")
		case ok && seen[name]:
			key.Reject("yaml.nameUsedTwice")
		}
		seen[name] = true
		visit(name, entry)
		entry.Done()
	}
}

func mergeByName(base, over []Node) []Node {
	unmatched := make(map[string]int, len(over)) // the first entry of each name
	for i, o := range slices.Backward(over) {
		unmatched[o.peekName()] = i
	}
	merged := make([]Node, 0, len(base)+len(over))
	for _, b := range base {
		name := b.peekName()
		i, found := unmatched[name]
		if !found {
			merged = append(merged, b.inherit())
			continue
		}
		merged = append(merged, over[i].Over(b))
		over[i] = Node{}
		delete(unmatched, name)
	}
	return append(merged, slices.DeleteFunc(over, func(o Node) bool { return !o.Present() })...)
}

func (n Node) peekName() string {
	n.problems = new(Problems) // the real reading reports them
	name, _ := n.Map().Get("name").Text()
	return name
}
