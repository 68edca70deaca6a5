package decode

import (
	"cmp"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/yamlcheck"
)

// meantAsShadow reports whether a broken policy, or else its profile, has a top-level shadow: true.
// A shadow must stay harmless when it is broken, and a live trigger must never pass for one and hide its error.
func (p *Platform) meantAsShadow(metadata map[string]string) bool {
	ignored := new(yamlcheck.Problems)
	own := ignored.Root(topLevel(metadata["policy"]), "").Map()
	for _, key := range own.Keys() {
		if strings.EqualFold(key, "shadow") { // its case may be the very fault
			return own.Get(key).Bool()
		}
	}
	profile, _ := own.Get("profile").Text()
	profile = cmp.Or(profile, strings.TrimSpace(metadata["profile"]))
	return ignored.Root(p.profiles[profile], "").Map().Get("shadow").Bool()
}

// topLevel returns a policy's top-level mapping, or as much of it as can be made out.
func topLevel(text string) *yaml.Node {
	if len(text) <= maxPolicyBytes {
		if doc, err := yamlcheck.Parse(text, maxPolicyValues); err == nil {
			return doc
		}
	}
	return guessTopLevel(text)
}

var (
	// token is a comment, a quoted text, a word, or one character of punctuation. A quote that is never closed is part of a word.
	token = regexp.MustCompile(`^(?s:#[^\n]*|"(?:[^"\\]|\\.)*"\B|'(?:[^']|'')*'\B|[^][{},:\s]+| +|.)`)
	// scalarEntry is one of the two keys that make a shadow, and its value.
	scalarEntry = regexp.MustCompile(`^["']?((?i:shadow)|profile)["']?[ \t]*:\s*["']?([\pL\pN_][\pL\pM\pN_. -]*)`)
)

// guessTopLevel finds shadow and profile in a text that the parser refuses. A key is at the top level if it is as far
// left as the first, or else directly in the { that starts the text, and if no other pair of brackets encloses it.
func guessTopLevel(text string) *yaml.Node {
	var (
		found  []*yaml.Node         // keys and values in turn
		open   = map[string][]int{} // for each kind of bracket, len(found) where each was opened
		indent = -1                 // of the first key
		flow   bool                 // the text starts with {
		isKey  bool                 // the token before lets this one be a key of such a text
		column int
	)
	for rest := strings.TrimPrefix(text, "\ufeff"); rest != ""; {
		t := token.FindString(rest)
		switch {
		case strings.TrimSpace(t) == "" || t[0] == '#' || t == "---" || strings.HasPrefix(t, "```"):
			isKey = isKey || t == "\n"
		case indent < 0 && t == "{":
			indent, flow, isKey = column, true, true
		case t == "{" || t == "[":
			open[t], isKey = append(open[t], len(found)), false
		case t == "}" || t == "]":
			opener := map[string]string{"}": "{", "]": "["}[t]
			if n := len(open[opener]); n > 0 {
				found, open[opener] = found[:min(len(found), open[opener][n-1])], open[opener][:n-1]
			}
		default:
			if indent < 0 {
				indent = column
			}
			if flow && isKey && len(open["{"]) == 0 || !flow && column <= indent {
				if entry := scalarEntry.FindStringSubmatch(rest); entry != nil {
					found = append(found, scalar(entry[1]), scalar(entry[2]))
				}
			}
			isKey = t == ","
		}
		if column += len(t); t == "\n" {
			column = 0
		}
		rest = rest[len(t):]
	}
	return &yaml.Node{Kind: yaml.MappingNode, Content: found}
}

func scalar(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
