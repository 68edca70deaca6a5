package decode

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Draft is a policy's document, or a map in it, that a program is writing. It writes each value as its key's type
// needs, and what a person typed stays a value. It panics at a key that the document does not have.
type Draft struct {
	keys keys
	node *yaml.Node
}

// NewDraft returns an empty policy.
func NewDraft() Draft { return newDraft(describer().policyKeys()) }

func newDraft(ks keys) Draft { return Draft{ks, &yaml.Node{Kind: yaml.MappingNode}} }

func (d Draft) key(name string) key {
	i := slices.IndexFunc(d.keys, func(k key) bool { return k.name == name })
	if i < 0 {
		panic("the policy's document has no key " + name + " here")
	}
	return d.keys[i]
}

// put adds a key, unless the map has it, and returns its value.
func (d Draft) put(name string, value *yaml.Node) *yaml.Node {
	for pair := range slices.Chunk(d.node.Content, 2) {
		if pair[0].Value == name {
			return pair[1]
		}
	}
	d.node.Content = append(d.node.Content, scalar(name), value)
	return value
}

// Set adds a single value, unless it is blank.
func (d Draft) Set(name, text string) Draft {
	switch form, text := d.key(name).value.form, strings.TrimSpace(text); {
	case text == "":
	case form == textValue.form || form == nameValue.form:
		d.put(name, quoted(text))
	default:
		d.put(name, scalar(text))
	}
	return d
}

// SetList adds a list of texts.
func (d Draft) SetList(name string, texts []string) {
	list := d.put(d.key(name).name, &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle})
	for _, text := range texts {
		list.Content = append(list.Content, quoted(text))
	}
}

// SetPair adds to a map whose keys are the writer's own, such as labels.
func (d Draft) SetPair(name, key, text string) {
	m, value := d.put(name, &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}), scalar(text)
	if d.key(name).value.form == labelsValue.form {
		value = quoted(text)
	}
	m.Content = append(m.Content, quoted(key), value)
}

// Map adds a map, or an input in its long form.
func (d Draft) Map(name string) Draft {
	inner := newDraft(describer().anyInputKeys())
	if v := d.key(name).value; v.form == mapForm {
		inner.keys = v.keys(describer())
	}
	inner.node = d.put(name, inner.node)
	return inner
}

// Add adds an entry to a list.
func (d Draft) Add(list string) Draft {
	entry, entries := newDraft(d.key(list).value.keys(describer())), d.put(list, &yaml.Node{Kind: yaml.SequenceNode})
	entries.Content = append(entries.Content, entry.node)
	return entry
}

// Comment puts a comment before the map.
func (d Draft) Comment(text string) { d.node.HeadComment = text }

// YAML returns the document's text, with its top-level keys in the order of their definition.
func (d Draft) YAML() (string, error) {
	pairs := slices.Collect(slices.Chunk(d.node.Content, 2))
	place := func(pair []*yaml.Node) int {
		return slices.IndexFunc(d.keys, func(k key) bool { return k.name == pair[0].Value })
	}
	slices.SortFunc(pairs, func(a, b []*yaml.Node) int { return place(a) - place(b) })

	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(&yaml.Node{Kind: yaml.MappingNode, Content: slices.Concat(pairs...)}); err != nil {
		return "", err
	}
	err := encoder.Close()
	return text.String(), err
}

// quoted is a string, in quotes if YAML would otherwise read it as something else: 123, no, or 11:30.
func quoted(text string) *yaml.Node {
	node := new(yaml.Node)
	_ = node.Encode(text) // any string can be
	return node
}
