// Package yamlcheck reads YAML by walking it. It collects every problem with its path, refuses
// unknown and repeated keys, and can lay one document over another. It does no I/O.
package yamlcheck

import (
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

const maxProblems = 100

// Problem is one fault in a document.
type Problem struct {
	Path    string
	Message message.Message
	Missing bool // something is absent, which another layer could still supply
}

// Placed returns the problem's message with its path.
func (p Problem) Placed() message.Message { return p.Message.At(p.Path) }

func (p Problem) String() string { return p.Placed().String() }

// Problems collects the faults of one or more documents.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Err returns the problems as an error, or nil if there are none.
func (ps Problems) Err() error {
	if len(ps) == 0 {
		return nil
	}
	return ps
}

// Add records a problem.
func (ps *Problems) Add(p Problem) {
	switch {
	case len(*ps) < maxProblems:
		*ps = append(*ps, p)
	case len(*ps) == maxProblems:
		*ps = append(*ps, Problem{Message: message.New("yaml.moreProblems")})
	}
}

// Full reports whether further problems are dropped, so that looking for more is wasted work.
func (ps Problems) Full() bool { return len(ps) > maxProblems }

// Watch returns a function that reports whether it is certain that no problem has been added since.
func (ps *Problems) Watch() (sound func() bool) {
	before := len(*ps)
	return func() bool { return len(*ps) == before && before <= maxProblems }
}

// Root starts a walk of doc whose faults go to ps. A nil doc is an absent value.
func (ps *Problems) Root(doc *yaml.Node, path string) Node {
	return Node{yaml: resolve(doc), path: path, problems: ps}
}

func resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// Suggest offers the known word nearest to a wrong one, or else lists them.
func Suggest(wrong string, known []string) message.Message {
	const mostListed = 30
	if len(known) == 0 {
		return message.New("suggest.none")
	}
	wrong = strings.ToLower(format.Clip(wrong, 64))
	length := utf8.RuneCountInString(wrong)
	best, least := "", max(2, length/3)+1
	for _, word := range known {
		if utf8.RuneCountInString(word) >= length+least {
			continue // too long to be nearer, and the distance costs the product of the lengths
		}
		if d := levenshtein.ComputeDistance(wrong, strings.ToLower(word)); d < least {
			best, least = word, d
		}
	}
	switch {
	case best != "":
		return message.New("suggest.nearest", best)
	case len(known) > mostListed:
		known = append(known[:mostListed:mostListed], "…")
	}
	return message.New("suggest.oneOf", strings.Join(known, ", "))
}
