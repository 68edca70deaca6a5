// Package convert rewrites ScaledObjects so that one headroom trigger scales each target, to the same counts.
// It edits the YAML tree in place, so comments and every other field are kept.
package convert

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/manifest"
)

// Options say how to convert.
type Options struct {
	ScalerAddress string
	AddressGiven  bool // so it replaces a shadow's
	TLS           bool
	InPlace       bool
	Shadow        bool             // add the trigger beside the old ones, to change nothing yet
	Platform      *decode.Platform // if it has sources, each serverAddress must be one of them
	Now           time.Time

	authenticationKind, authenticationName string
}

// SetAuthentication reads [KIND/]NAME, unless that is empty.
func (o *Options) SetAuthentication(ref string) error {
	if ref == "" {
		return nil
	}
	kinds := []string{"TriggerAuthentication", "ClusterTriggerAuthentication"}
	kind, name, hasKind := strings.Cut(ref, "/")
	if !hasKind {
		kind, name = kinds[0], ref
	}
	i := slices.IndexFunc(kinds, func(known string) bool { return strings.EqualFold(known, kind) })
	if i < 0 || len(validation.IsDNS1123Subdomain(name)) > 0 {
		return fmt.Errorf("--authentication-ref: %q is not the name of a %s, or %s/NAME", ref, kinds[0], kinds[1])
	}
	o.TLS, o.authenticationKind, o.authenticationName = true, kinds[i], name
	return nil
}

// Files converts the objects in files. One that cannot be converted faithfully is left as it is.
func Files(files []*manifest.File, o Options) *Summary {
	s := &Summary{objects: map[verdict]int{}, changed: map[*yaml.Node]bool{}}
	for _, members := range byTarget(files) {
		g := &group{Options: o, members: members, said: map[line]bool{}, refused: map[string]bool{}}
		v := g.convert()
		s.objects[v] += len(members)
		s.lines = append(s.lines, slices.DeleteFunc(g.lines, func(l line) bool { return v != converted && l.verdict != v })...)
		for _, m := range members {
			s.changed[m.Node] = v == converted
		}
	}
	for _, f := range files {
		if f.Broken || f.Skipped != nil {
			s.filesLeftOut++
		}
		for _, job := range f.Jobs {
			s.objects[kept]++
			s.lines = append(s.lines, newLine(kept, job, "it is a ScaledJob, and headroom answers in replicas"))
		}
	}
	return s
}

// byTarget groups the objects that scale one workload. The one with the shortest name, app before app-cron, leads.
func byTarget(files []*manifest.File) (groups [][]manifest.Found) {
	var all []manifest.Found
	for _, f := range files {
		if !f.Broken {
			all = append(all, f.Objects...)
		}
	}
	for _, g := range groupBy(all, workloadOf) {
		// A repository has copies of an object for its environments, each in a folder of its own.
		if !g[0].NamesNamespace || len(groupBy(g, func(o manifest.Found) string { return o.Key() })) < len(g) {
			groups = append(groups, groupBy(g, func(o manifest.Found) string { return filepath.Dir(o.Place) })...)
		} else {
			groups = append(groups, g)
		}
	}
	for _, g := range groups {
		slices.SortStableFunc(g, func(a, b manifest.Found) int { return len(a.Metadata.Name) - len(b.Metadata.Name) })
	}
	return groups
}

func workloadOf(o manifest.Found) string {
	if o.Target().Name == "" {
		return o.Place + o.Key()
	}
	return o.Workload()
}

func groupBy(objects []manifest.Found, key func(manifest.Found) string) (groups [][]manifest.Found) {
	index := map[string]int{}
	for _, o := range objects {
		k := key(o)
		if _, seen := index[k]; !seen {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], o)
	}
	return groups
}

// group is the objects of one target, on their way to being one.
type group struct {
	Options
	members []manifest.Found
	old     []*oldTrigger
	shadow  *oldTrigger // headroom's own, if one of them has it

	lines   []line
	said    map[line]bool
	refused map[string]bool // by the place of each object that is at fault
}

func (g *group) say(v verdict, o manifest.Found, format string, args ...any) {
	if l := newLine(v, o, format, args...); !g.said[l] {
		g.lines, g.said[l] = append(g.lines, l), true
	}
}

func (g *group) refuse(o manifest.Found, format string, args ...any) {
	g.refused[o.Place] = true
	g.say(refused, o, format, args...)
}

func (g *group) note(o manifest.Found, format string, args ...any) { g.say(noted, o, format, args...) }

func (g *group) convert() verdict {
	lead := g.members[0]
	if why := g.collect(); why != "" {
		for _, o := range g.members {
			g.say(kept, o, "%s", why)
		}
		return kept
	}
	var trigger *yaml.Node
	if len(g.refused) == 0 {
		g.checkMerge()
		trigger = g.trigger()
	}
	if len(g.refused) > 0 {
		for _, o := range g.members {
			if !g.refused[o.Place] {
				g.say(refused, o, "it shares its target with an object that is refused")
			}
		}
		return refused
	}
	g.say(converted, lead, "%s", g.describe())
	g.rewrite(trigger)
	return converted
}

// rewrite puts the new trigger where the first replaced one was, and folds the other members into the first.
func (g *group) rewrite(trigger *yaml.Node) {
	lead := g.members[0]
	for _, o := range g.members[1:] {
		g.fold(o)
	}
	g.mergeFields()
	replaced := map[*yaml.Node]bool{}
	for _, t := range g.old {
		if replaced[t.node] = t.fate == folded && !g.Shadow; t.fate == read && t.Name != t.name {
			putAfter(t.node, "type", "name", text(t.name))
		}
	}
	if g.shadow != nil {
		replaced[g.shadow.node] = true
	}
	list := at(lead.Node, "spec", "triggers")
	first := slices.IndexFunc(list.Content, func(n *yaml.Node) bool { return replaced[n] })
	if list.Content = slices.DeleteFunc(list.Content, func(n *yaml.Node) bool { return replaced[n] }); first < 0 {
		first = len(list.Content)
	}
	list.Content, list.Style = slices.Insert(list.Content, first, trigger), 0

	if g.reads() && !g.Shadow {
		modifiers := ensure(lead.Node, "spec", "advanced", "scalingModifiers")
		put(modifiers, "formula", text(at(trigger, "name").Value))
		put(modifiers, "target", text("1"))
		put(modifiers, "metricType", text("AverageValue"))
	}
}
