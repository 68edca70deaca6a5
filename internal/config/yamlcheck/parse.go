package yamlcheck

import (
	"errors"
	"io"
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/text/message"
)

const (
	maxDepth = 32

	// The parser takes 170 bytes for each value and cannot be stopped partway, so values are estimated beforehand, by the
	// marks that can start one. Kubernetes objects have 10 bytes or more for each mark, and a list of digits has 2 to 4.
	marks        = "-:,[{?"
	bytesPerMark = 6
	freeMarks    = 200_000 // so few cost little, however dense they are

	// Whoever reads a value pays again for each alias of it.
	maxExpansion  = 32
	freeExpansion = 2 << 20
	bytesPerValue = 8 // beside its text, so that empty values are not free
)

// Parse reads one YAML document, within the limits of Documents. An empty text gives nil.
func Parse(text string, maxValues int) (*yaml.Node, error) {
	var root *yaml.Node
	for doc, err := range Documents(text, maxValues) {
		switch {
		case err != nil:
			return nil, err
		case isNull(doc.Content[0]):
		case root != nil:
			return nil, message.NewError("yaml.secondDocument", doc.Line)
		default:
			root = doc.Content[0]
		}
	}
	return root, nil
}

// Documents yields each document of a text, and stops after an error. Together they may have maxValues values,
// counted with aliases expanded. A text that would cost far more than its size is an error too.
func Documents(text string, maxValues int) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		if err := checkDensity(text); err != nil {
			yield(nil, err)
			return
		}
		total := size{maxValues: maxValues, maxBytes: max(freeExpansion, maxExpansion*len(text))}
		for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
			doc := new(yaml.Node)
			err := decoder.Decode(doc)
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				err = syntaxError(err)
			default:
				err = total.add(doc.Content[0], 0)
			}
			if !yield(doc, err) || err != nil {
				return
			}
		}
	}
}

// syntaxError rewords an error of the YAML library, with the usual fix.
func syntaxError(err error) error {
	return message.NewError("yaml.syntax",
		strings.TrimPrefix(err.Error(), "yaml: "))
}

func checkDensity(text string) error {
	limit, found := max(freeMarks, len(text)/bytesPerMark), 0
	for i := range len(text) {
		if strings.IndexByte(marks, text[i]) < 0 {
			continue
		}
		if found++; found > limit {
			return message.NewError("yaml.tooDense",
				1+strings.Count(text[:i], "\n"), limit, marks)
		}
	}
	return nil
}

// size is how much has been read, with aliases expanded. An alias can reach into an earlier document.
type size struct {
	values, maxValues int
	bytes, maxBytes   int
}

func (s *size) add(n *yaml.Node, depth int) error {
	s.values++
	s.bytes += bytesPerValue + len(resolve(n).Value)
	switch {
	case depth > maxDepth:
		return message.NewError("yaml.tooDeep", n.Line, maxDepth)
	case s.values > s.maxValues:
		return message.NewError("yaml.tooManyValues", n.Line, s.maxValues)
	case s.bytes > s.maxBytes:
		return message.NewError("yaml.tooManyBytes", n.Line, s.maxBytes)
	}
	for _, child := range resolve(n).Content {
		if err := s.add(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}
