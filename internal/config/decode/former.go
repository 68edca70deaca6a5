package decode

import (
	"cmp"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/yamlcheck"
)

// This file carries the entries of one version of the config over to another, as text.
// They are those that policies refer to by name, and have no credential.

// entryID names an entry of one of the config's lists.
type entryID struct{ list, name string }

// EntriesLostIn returns the entries that a later config changes or lacks, or nothing. A shared budget that is only
// changed is left out, since all of its members must go by the same one.
func (p *Platform) EntriesLostIn(later *Platform) string {
	lost := map[string][]*yaml.Node{}
	for _, id := range p.entryIDs() {
		next, isKept := later.entries[id]
		if !isKept || id.list != "budgets" && !sameYAML(p.entries[id], next) {
			lost[id.list] = append(lost[id.list], withoutAliases(p.entries[id]))
		}
	}
	if len(lost) == 0 {
		return ""
	}
	text, _ := yaml.Marshal(lost) // they were parsed from YAML, and so can be written as it
	return string(text)
}

func (p *Platform) entryIDs() []entryID {
	byName := func(a, b entryID) int { return cmp.Compare(a.name, b.name) }
	return slices.SortedFunc(maps.Keys(p.entries), byName)
}

// WithEntries returns a copy that has what [Platform.EntriesLostIn] gave, in place of any with the same names.
func (p *Platform) WithEntries(text string) (*Platform, error) {
	const mostValues = 500_000 // as in the config itself
	doc, err := yamlcheck.Parse(text, mostValues)
	if err != nil {
		return nil, err
	}
	with := *p
	with.metrics = maps.Clone(p.metrics)
	with.profiles = maps.Clone(p.profiles)
	with.budgets = maps.Clone(p.budgets)
	with.calendar = maps.Clone(p.calendar)
	with.entries = maps.Clone(p.entries)
	with.promos = slices.Clip(p.promos)
	with.queries = slices.Clip(p.queries)

	var problems yamlcheck.Problems
	with.readEntries(problems.Root(doc, "").Map(), &problems)
	return &with, problems.Err()
}

// WithUnknownTimes returns a copy that takes any name for a calendar entry, whose times are [window.Unknown].
func (p *Platform) WithUnknownTimes() *Platform {
	with := *p
	with.takesUnknownTimes = true
	return &with
}

func withoutAliases(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		n = n.Alias
	}
	plain := &yaml.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value}
	for _, child := range n.Content {
		plain.Content = append(plain.Content, withoutAliases(child))
	}
	return plain
}

func sameYAML(a, b *yaml.Node) bool {
	a, b = cmp.Or(a.Alias, a), cmp.Or(b.Alias, b)
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameYAML)
}
