package convert

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/pkg/policy"
)

// notInFormula matches a name that KEDA's formulas would not take as one.
var notInFormula = regexp.MustCompile(`^\d|\W`)

// promote returns the shadow trigger made live, with any edits that it has had. Fresh is the policy that the old triggers make now.
func (g *group) promote(fresh *policy.Policy) *yaml.Node {
	shadow, trigger := g.shadow, clone(g.shadow.node)
	metadata := maps.Clone(shadow.Metadata)
	delete(metadata, "shadow")
	remove(at(trigger, "metadata"), "shadow")
	if written, has := withoutShadow(metadata["policy"]); has {
		metadata["policy"] = written
		put(at(trigger, "metadata"), "policy", text(written))
	}
	trigger.HeadComment = joinComments([]string{g.replacedComments(), trigger.HeadComment})

	live := g.decode(metadata)
	switch {
	case live == nil:
		return trigger
	case live.Shadow:
		g.refuse(shadow.owner, "%v is a shadow by its profile; give it one that is live", shadow)
	case fresh != nil && live.Hash != fresh.Hash:
		g.note(shadow.owner, "its shadow's policy is not the one that its other triggers make now, and is promoted as it is; explain --shadow shows where the counts differ")
		g.noteLowerFigures(live, fresh)
	}
	for _, t := range g.old {
		if t.fate != stays && !covers(live, t) {
			g.refuse(t.owner, "the shadow's policy has nothing for %v, which promoting it would silence; add a signal or a window named %s, or remove the shadow", t, t.name)
		}
	}
	return trigger
}

// noteLowerFigures names each figure by which the shadow asks for fewer replicas than the trigger that it replaces.
func (g *group) noteLowerFigures(live, fresh *policy.Policy) {
	for _, old := range fresh.Windows {
		if i := slices.IndexFunc(live.Windows, func(w policy.Window) bool { return w.Name == old.Name }); i >= 0 && live.Windows[i].Min < old.Min {
			g.note(g.shadow.owner, "the floor of %s falls from %d to %d", old.Name, old.Min, live.Windows[i].Min)
		}
	}
	for _, old := range fresh.Signals {
		i := slices.IndexFunc(live.Signals, func(s policy.Signal) bool { return s.Name == old.Name && s.Kind == old.Kind })
		if i >= 0 && live.Signals[i].PerReplica.Value > old.PerReplica.Value {
			g.note(g.shadow.owner, "the load per replica of %s rises from %v to %v", old.Name, old.PerReplica.Value, live.Signals[i].PerReplica.Value)
		}
	}
}

func covers(p *policy.Policy, t *oldTrigger) bool {
	if t.Type == "cron" {
		return slices.ContainsFunc(p.Windows, func(w policy.Window) bool { return w.Name == t.name })
	}
	return slices.ContainsFunc(p.Inputs, func(in *policy.Input) bool {
		sameQuery := in.HasHistory() && in.Query.Expr == strings.TrimSpace(t.Metadata["query"])
		return t.fate == read && in.Trigger() == t.name || t.fate == folded && in.Name == t.name && in.Trigger() == "" || sameQuery
	})
}

func withoutShadow(written string) (_ string, has bool) {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(written), &doc) != nil || at(item(&doc, 0), "shadow") == nil {
		return "", false
	}
	remove(doc.Content[0], "shadow")
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(&doc)
	return out.String(), err == nil
}
