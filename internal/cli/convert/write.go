package convert

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/manifest"
)

// Write writes every document that is left, as one stream. The comments around one that is gone move to its neighbor.
// A file that could not all be read is left out, since half of it must not pass for the whole.
func Write(w io.Writer, files []*manifest.File) error {
	var kept []*yaml.Node
	var orphans string
	for _, f := range files {
		if f.Broken {
			continue
		}
		for _, doc := range f.Documents {
			if root := doc.Content[0]; prune(root) || root.Tag == "!!null" {
				orphans = joinComments([]string{orphans, doc.HeadComment, root.FootComment, doc.FootComment})
				continue
			}
			dropServerFields(doc.Content[0])
			keepValues(doc)
			doc.HeadComment, orphans = joinComments([]string{orphans, doc.HeadComment}), ""
			kept = append(kept, doc)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	last := kept[len(kept)-1]
	last.FootComment = joinComments([]string{last.FootComment, orphans})

	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	for _, doc := range kept {
		if err := encoder.Encode(doc); err != nil {
			return err
		}
	}
	return encoder.Close()
}

// keepValues works around the encoder, which adds blank lines to a folded text that has indented ones,
// and misplaces the indentation of a text that starts with white space.
func keepValues(n *yaml.Node) {
	switch {
	case n.Tag == "!!merge":
		n.Tag = ""
	case n.Kind != yaml.ScalarNode || n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 && !strings.Contains(n.Value, "\n"):
	case strings.TrimLeft(n.Value, " \t\n") != n.Value:
		n.Style = yaml.DoubleQuotedStyle
	case n.Style&yaml.FoldedStyle != 0 && strings.Contains(strings.TrimSuffix(n.Value, "\n"), "\n"):
		n.Style = yaml.LiteralStyle
	}
	for _, child := range n.Content {
		keepValues(child)
	}
}

// dropServerFields removes what kubectl get adds. KEDA keeps writing an object's status, so an old resourceVersion is a conflict.
func dropServerFields(object *yaml.Node) {
	if items := at(object, "items"); items != nil {
		for _, item := range items.Content {
			dropServerFields(item)
		}
	}
	metadata := at(object, "metadata")
	if at(metadata, "resourceVersion") == nil && at(metadata, "uid") == nil {
		return
	}
	remove(object, "status")
	remove(metadata, "resourceVersion", "uid", "generation", "creationTimestamp", "managedFields", "selfLink")
	if annotations := at(metadata, "annotations"); annotations != nil {
		if remove(annotations, lastApplied); len(annotations.Content) == 0 {
			remove(metadata, "annotations")
		}
	}
}

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Save rewrites each file that has a converted object.
func (s *Summary) Save(files []*manifest.File) error {
	var errs []error
	for _, f := range files {
		if slices.ContainsFunc(f.Objects, func(o manifest.Found) bool { return s.changed[o.Node] }) {
			errs = append(errs, save(f))
		}
	}
	return errors.Join(errs...)
}

func save(f *manifest.File) error {
	var text bytes.Buffer
	err := Write(&text, []*manifest.File{f})
	if err == nil && strings.EqualFold(filepath.Ext(f.Name), ".json") {
		text.Reset()
		encoder := json.NewEncoder(&text)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(plain(f.Documents[0].Content[0]))
	}
	if err != nil {
		return err
	}
	return os.WriteFile(f.Name, text.Bytes(), 0o600) // it exists, so it keeps its mode
}
