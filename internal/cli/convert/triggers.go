package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/scalers"
)

// This file decides what becomes of each trigger.

// maxTriggers is how many old triggers one policy can replace.
const maxTriggers = decode.MaxSignals + decode.MaxWindows

type fate int

const (
	stays  fate = iota // beside headroom's, for the HPA to hear
	folded             // into the policy
	read               // by the policy, by name
)

type oldTrigger struct {
	manifest.TriggerSpec
	owner manifest.Found
	index int
	node  *yaml.Node

	fate  fate
	why   string // it stays
	name  string // of its signal or window
	terms scalers.Terms
}

func (t *oldTrigger) String() string { return fmt.Sprintf("triggers[%d] (%s)", t.index, t.Type) }

func (g *group) having(f fate) []*oldTrigger {
	return slices.DeleteFunc(slices.Clone(g.old), func(t *oldTrigger) bool { return t.fate != f })
}

func (g *group) reads() bool { return len(g.having(read)) > 0 }

// collect settles each trigger's fate. If there is nothing to convert, it says why.
func (g *group) collect() (whyKept string) {
	var live *oldTrigger
	for _, o := range g.members {
		ours := o.ForHeadroom()
		for i, spec := range o.Spec.Triggers {
			switch t := (&oldTrigger{TriggerSpec: spec, owner: o, index: i, node: item(at(o.Node, "spec", "triggers"), i)}); {
			case !ours(&spec):
				t.settle()
				g.old = append(g.old, t)
			case g.shadow == nil && o.CompileTrigger(g.Platform, i).Shadow:
				g.shadow = t
			default:
				live = t
			}
		}
	}
	g.keepHeard()
	switch folds := len(g.having(folded)); {
	case live != nil && folds == 0, g.shadow != nil && g.Shadow:
		if g.TLS || g.AddressGiven {
			return "it has a headroom trigger already, whose address and TLS settings are left as they are"
		}
		return "it has a headroom trigger already"
	case live != nil:
		g.refuse(live.owner, "triggers[%d] is headroom's already; merge the others into its policy by hand, or remove it", live.index)
	case folds == 0 && !g.reads() && g.shadow == nil:
		return cmp.Or(strings.Join(g.reasons(), "; "), "it has no triggers")
	case folds > maxTriggers:
		g.refuse(g.members[0], "its target has %d prometheus and cron triggers, and a policy takes at most %d; merge some by hand", folds, maxTriggers)
	default:
		g.checkObjects()
		g.nameTriggers()
	}
	return ""
}

func (t *oldTrigger) settle() {
	var err error
	switch t.terms, err = scalers.Of(&t.TriggerSpec); {
	case t.IsResource():
		t.why = "is read by the HPA itself"
	case t.Type == "cron", t.Type == "prometheus" && t.isPlainQuery():
		t.fate = folded
	case err != nil:
		t.why = err.Error()
	case t.terms.AlsoActive != "" && t.owner.ReachesZero():
		t.why = "has " + t.terms.AlsoActive + ", so KEDA keeps it active on more than its value, and under a policy it could go to zero with work waiting; set minReplicaCount: 1"
	default:
		t.fate = read
	}
}

var plainKeys = []string{"serverAddress", "query", "threshold", "activationThreshold", "ignoreNullValues", "metricName"}

// isPlainQuery reports whether a prometheus trigger has no authentication or other setting that only KEDA can apply.
func (t *oldTrigger) isPlainQuery() bool {
	for key, value := range t.Metadata {
		if isDefault := value == "" || key == "unsafeSsl" && strings.EqualFold(value, "false"); !isDefault && !slices.Contains(plainKeys, key) {
			return false
		}
	}
	return at(t.node, "authenticationRef") == nil
}

// keepHeard reads no trigger if the formula that this needs would hide one that must stay.
func (g *group) keepHeard() {
	i := slices.IndexFunc(g.old, func(t *oldTrigger) bool { return t.fate == stays && !t.IsResource() })
	for _, t := range g.old {
		if i >= 0 && t.fate == read {
			t.fate, t.why = stays, "needs a formula to be read, which would hide "+g.old[i].String()
		}
	}
}

func (g *group) reasons() (all []string) {
	for _, t := range g.having(stays) {
		all = append(all, t.String()+" "+t.why)
	}
	return all
}

func (g *group) checkObjects() {
	for _, o := range g.members {
		switch list := at(o.Node, "spec", "triggers"); {
		case usesAnchors(o.Node) || len(o.Spec.Triggers) > 0 && item(list, len(o.Spec.Triggers)-1) == nil:
			g.refuse(o, "it uses YAML anchors, which an edit could break; expand them first")
		case o.Target().Name == "":
			g.refuse(o, "it has no scaleTargetRef, so it may be a patch that replaces another object's triggers; convert the output of kustomize build, and patch the policy")
		case o.Spec.Advanced.ScalingModifiers.Formula != "":
			g.refuse(o, "its scalingModifiers formula combines the triggers in a way that a policy cannot; rewrite it as PromQL by hand")
		}
	}
}

var notInName = regexp.MustCompile(`[^\w.-]+`)

// nameTriggers names each for its own name, its metricName or its type.
func (g *group) nameTriggers() {
	taken := map[string]bool{}
	for _, t := range g.old {
		base := cmp.Or(t.Name, t.Type)
		if t.fate == folded {
			base = cmp.Or(t.Name, t.Metadata["metricName"], t.Type)
		}
		t.name = unique(taken, strings.Trim(notInName.ReplaceAllString(base, "-"), "-."), "-")
	}
}

func unique(taken map[string]bool, base, separator string) string {
	base = cmp.Or(base[:min(len(base), 56)], "trigger")
	name := base
	for i := 2; taken[name]; i++ {
		name = base + separator + strconv.Itoa(i)
	}
	taken[name] = true
	return name
}

// describe says what the conversion did.
func (g *group) describe() string {
	types := func(f fate) (all []string) {
		for _, t := range g.having(f) {
			all = append(all, t.Type)
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	var parts []string
	if g.shadow != nil {
		parts = append(parts, "its shadow trigger is promoted")
	} else if g.Shadow {
		parts = append(parts, "a shadow trigger is added")
	}
	if all := types(folded); all != nil {
		parts = append(parts, "the policy takes the place of "+strings.Join(all, ", "))
		if slices.Contains(all, "prometheus") {
			parts = append(parts, "a negative or infinite answer now holds the count, where KEDA reads 0")
		}
	}
	if all := types(read); all != nil {
		parts = append(parts, "the policy reads "+strings.Join(all, ", ")+" from KEDA's metrics, which needs --keda-metrics on the server")
	}
	for _, t := range g.having(stays) {
		parts = append(parts, t.String()+" stays beside headroom's and escapes its ceilings, since it "+t.why)
	}
	return strings.Join(parts, "; ")
}
