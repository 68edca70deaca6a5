package yamlcheck

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// maxKeys is the most keys that the library is given in one mapping.
const maxKeys = 16

// Decode is n.Decode for a node from Documents, at a cost in proportion to its size. To find a repeated key
// the library compares every two keys of a mapping, which for 80,000 labels is three billion comparisons.
func Decode(n *yaml.Node, out any) error { return narrowed(n).Decode(out) }

// narrowed returns a copy of n in which each wide mapping is a merge of narrow ones: {<<: [{a: 1}, {b: 2}]}.
func narrowed(n *yaml.Node) *yaml.Node {
	if n = resolve(n); len(n.Content) == 0 {
		return n
	}
	c := *n
	c.Content = make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		c.Content[i] = narrowed(child)
	}
	if c.Kind == yaml.MappingNode && len(c.Content) > 2*maxKeys {
		c.Content = asMerge(c.Content)
	}
	return &c
}

func asMerge(pairs []*yaml.Node) []*yaml.Node {
	var own, merged []*yaml.Node
	seen := make(map[string][]*yaml.Node, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		key := pair[0]
		if earlier, repeated := seen[key.Value]; repeated {
			return slices.Concat(earlier, pair) // for the library to refuse, if it reads this mapping
		}
		if seen[key.Value] = pair; key.Tag == "!!merge" {
			merged = pair
		} else {
			own = append(own, pair...)
		}
	}
	// Of several merged mappings the first wins, so what was merged already goes last.
	parts := &yaml.Node{Kind: yaml.SequenceNode}
	for part := range slices.Chunk(append(own, merged...), 2*maxKeys) {
		parts.Content = append(parts.Content, &yaml.Node{Kind: yaml.MappingNode, Content: part})
	}
	return []*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!merge", Value: "<<"}, parts}
}
