// Package convert rewrites KEDA's prometheus and cron triggers as one headroom trigger for each target.
// It edits the YAML tree in place, so comments and every other field are kept.
package convert

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/manifest"
)

// maxTriggers is how many old triggers one policy can replace.
const maxTriggers = decode.MaxSignals + decode.MaxWindows

// Options say how to convert.
type Options struct {
	ScalerAddress string
	Shadow        bool             // add the trigger beside the old ones, to change nothing yet
	Platform      *decode.Platform // if it has sources, each serverAddress must be one of them
}

// Files converts the objects in files. An object that cannot be converted faithfully is left as it
// is, with an error that says why. The notes are what a person should still check.
func Files(files []*manifest.File, o Options) (notes []string, err error) {
	var errs []error
	for _, members := range byTarget(files) {
		g := &group{Options: o, members: members, noted: map[string]bool{}}
		if !g.collect() {
			continue
		}
		if len(g.old) > maxTriggers {
			errs = append(errs, refusal(members[0], "its target has %d prometheus and cron triggers, and a policy takes at most %d; merge some by hand", len(g.old), maxTriggers))
			continue
		}
		trigger := g.trigger()
		if len(g.refusals) > 0 {
			errs = append(errs, g.refusals...)
			continue
		}
		g.rewrite(trigger)
		notes = append(notes, g.notes...)
	}
	return notes, errors.Join(errs...)
}

// Write writes every document that is left, as one stream. The comments around one that is gone move to its neighbor.
func Write(w io.Writer, files []*manifest.File) error {
	var kept []*yaml.Node
	var orphans string
	for _, f := range files {
		for _, doc := range f.Documents {
			if root := doc.Content[0]; prune(root) || root.Tag == "!!null" {
				orphans = joinComments([]string{orphans, doc.HeadComment, root.FootComment, doc.FootComment})
				continue
			}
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

// byTarget groups the objects that scale one workload. The one with the shortest name, app before app-cron, leads.
func byTarget(files []*manifest.File) [][]manifest.Found {
	var groups [][]manifest.Found
	index := map[string]int{}
	for _, f := range files {
		for _, o := range f.Objects {
			target := o.Target()
			apiGroup, _, _ := strings.Cut(target.APIVersion, "/")
			key := strings.Join([]string{o.Metadata.Namespace, apiGroup, target.Kind, target.Name}, "/")
			if _, seen := index[key]; !seen {
				index[key], groups = len(groups), append(groups, nil)
			}
			groups[index[key]] = append(groups[index[key]], o)
		}
	}
	for _, g := range groups {
		slices.SortStableFunc(g, func(a, b manifest.Found) int { return len(a.Metadata.Name) - len(b.Metadata.Name) })
	}
	return groups
}

// group is the objects of one target, on their way to being one.
type group struct {
	Options
	members  []manifest.Found
	old      []oldTrigger
	notes    []string
	noted    map[string]bool
	refusals []error
}

// oldTrigger is a prometheus or cron trigger.
type oldTrigger struct {
	manifest.TriggerSpec
	owner manifest.Found
	index int
	node  *yaml.Node
}

func (g *group) refuse(o manifest.Found, format string, args ...any) {
	g.refusals = append(g.refusals, refusal(o, format, args...))
}

func refusal(o manifest.Found, format string, args ...any) error {
	return fmt.Errorf("%s: %s: not converted: %s", o.Place, o.Key(), fmt.Sprintf(format, args...))
}

func (g *group) note(o manifest.Found, format string, args ...any) {
	note := fmt.Sprintf("%s: note: %s: %s", o.Place, o.Key(), fmt.Sprintf(format, args...))
	if !g.noted[note] {
		g.noted[note] = true
		g.notes = append(g.notes, note)
	}
}

// collect finds the triggers to convert, and reports whether there are any.
func (g *group) collect() bool {
	for _, o := range g.members {
		list, anchored, ours := at(o.Node, "spec", "triggers"), usesAnchors(o.Node), o.ForHeadroom()
		for i, t := range o.Spec.Triggers {
			switch {
			case ours(&t):
				g.refuse(o, "triggers[%d] is headroom's already; merge the others into its policy by hand, or remove it", i)
			case t.Type != "prometheus" && t.Type != "cron":
			case list == nil || list.Kind != yaml.SequenceNode || len(list.Content) != len(o.Spec.Triggers) || anchored:
				g.refuse(o, "it uses YAML anchors, which an edit could break; expand them first")
				return true
			default:
				g.old = append(g.old, oldTrigger{TriggerSpec: t, owner: o, index: i, node: list.Content[i]})
			}
		}
		if o.Spec.Advanced.ScalingModifiers.Formula != "" {
			g.refuse(o, "its scalingModifiers formula combines the triggers in a way that a policy cannot; rewrite it as PromQL by hand")
		}
	}
	if len(g.old) > 0 {
		g.checkMerge()
	}
	return len(g.old) > 0
}

// rewrite puts the new trigger where the first old one was, and folds the other members into the first.
func (g *group) rewrite(trigger *yaml.Node) {
	lead := g.members[0]
	for _, o := range g.members[1:] {
		g.fold(o)
	}
	g.mergeFields()
	list := at(lead.Node, "spec", "triggers")
	list.Style = 0
	if g.Shadow {
		list.Content = append(list.Content, trigger)
		return
	}
	isOld := func(n *yaml.Node) bool {
		return slices.ContainsFunc(g.old, func(t oldTrigger) bool { return t.node == n })
	}
	first := slices.IndexFunc(list.Content, isOld)
	list.Content = slices.Insert(slices.DeleteFunc(list.Content, isOld), first, trigger)
}
