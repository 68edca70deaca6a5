package convert

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/config/decode"
)

var keptKeys = map[string][]string{
	"prometheus": {"serverAddress", "query", "threshold", "activationThreshold", "ignoreNullValues", "metricName"},
	"cron":       {"timezone", "start", "end", "desiredReplicas"},
}

// trigger returns the headroom trigger that asks for what the old ones did.
func (g *group) trigger() *yaml.Node {
	doc, names := decode.NewDraft(), map[string]bool{}
	if g.Shadow {
		doc.Set("shadow", "true")
	}
	for _, t := range g.old {
		g.checkKeys(t)
		m := t.Metadata
		name := unique(names, strings.Trim(notInName.ReplaceAllString(cmp.Or(t.Name, m["metricName"], t.Type), "-"), "-."))
		var entry decode.Draft
		if t.Type == "cron" {
			entry = doc.Add("windows").Set("name", name).Set("timezone", m["timezone"]).Set("start", m["start"]).Set("end", m["end"])
			entry.Set("min", m["desiredReplicas"]).Set("lead", "0s")
		} else {
			entry = doc.Add("signals").Set("name", name)
			g.input(entry.Map("total"), t)
			entry.Set("perReplica", m["threshold"]).Set("activeAbove", m["activationThreshold"])
		}
		if !g.Shadow {
			entry.Comment(joinComments(comments(t.node)))
		}
	}
	lead := g.members[0]
	policy, err := doc.YAML()
	if err != nil {
		g.refuse(lead, "its triggers cannot be written as YAML: %v", err)
	}
	metadata := map[string]string{"policy": policy}
	owner := decode.Owner{Namespace: lead.Metadata.Namespace, Name: lead.Metadata.Name}
	if _, err := g.Platform.Trigger(owner, metadata); err != nil && len(g.refusals) == 0 {
		g.refuse(lead, "its triggers make a policy that is not valid:\n%v", err)
	}
	if lead.Spec.Fallback != nil {
		g.note(lead, "fallback.replicas is a count now as before, but applies only when every signal is unusable and no window or budget binds")
	}

	trigger := &yaml.Node{Kind: yaml.MappingNode}
	put(trigger, "type", text("external"))
	put(ensure(trigger, "metadata"), "scalerAddress", text(g.ScalerAddress))
	put(ensure(trigger, "metadata"), "policy", text(policy))
	return trigger
}

var notInName = regexp.MustCompile(`[^\w.-]+`)

func unique(taken map[string]bool, base string) string {
	base = cmp.Or(base[:min(len(base), 56)], "trigger")
	name := base
	for i := 2; taken[name]; i++ {
		name = base + "-" + strconv.Itoa(i)
	}
	taken[name] = true
	return name
}

// checkKeys refuses whatever a policy has no place for.
func (g *group) checkKeys(t oldTrigger) {
	refuse := func(format string, args ...any) {
		g.refuse(t.owner, "triggers[%d]: %s", t.index, fmt.Sprintf(format, args...))
	}
	if t.MetricType != "" && t.MetricType != "AverageValue" {
		refuse("metricType %s scales in proportion to the pods; write it by hand as a level signal, or as a total", t.MetricType)
	}
	if at(t.node, "authenticationRef") != nil {
		refuse("authenticationRef has no place in a policy; put the credentials in the source's http in the platform's config, and remove it")
	}
	if t.Type == "cron" && strings.TrimSpace(t.Metadata["timezone"]) == "" {
		refuse("timezone is missing; give it, as KEDA requires")
	}
	for _, key := range slices.Sorted(maps.Keys(t.Metadata)) {
		i := slices.IndexFunc(decode.SourceKeys, func(pair [2]string) bool { return pair[0] == key })
		switch {
		case slices.Contains(keptKeys[t.Type], key):
		case i >= 0:
			refuse("%s belongs to the source; set its %s in the platform's config, and remove the key", key, decode.SourceKeys[i][1])
		default:
			refuse("%s has no equal in a policy; remove it, or move it to the source in the platform's config", key)
		}
	}
}

func (g *group) input(in decode.Draft, t oldTrigger) {
	in.Set("query", t.Metadata["query"])
	if strings.Contains(t.Metadata["query"], "kube_pod_start_time") {
		g.note(t.owner, "triggers[%d] leaves young pods out in PromQL, which makes a fleet look idle while it warms up; use a podUsage signal with warmup in its place", t.index)
	}

	address := t.Metadata["serverAddress"]
	otherAddress := func(o oldTrigger) bool {
		return o.Type == t.Type && strings.TrimRight(o.Metadata["serverAddress"], "/") != strings.TrimRight(address, "/")
	}
	switch source := g.Platform.SourceAt(address); {
	case source != nil:
		in.Set("source", source.Name)
	case len(g.Platform.Sources) > 0:
		g.refuse(t.owner, "triggers[%d]: its serverAddress is not a configured source; add it to the platform's config", t.index)
	case slices.ContainsFunc(g.old, otherAddress):
		g.refuse(t.owner, "triggers[%d]: the triggers ask different servers; pass --config, so that each can name its source", t.index)
	default:
		g.note(t.owner, "its queries now go to the platform's default source; pass --config to check that this is their serverAddress")
	}
	onEmpty := "zero"
	if ignore, err := strconv.ParseBool(t.Metadata["ignoreNullValues"]); err == nil && !ignore {
		onEmpty = "hold"
	}
	in.Set("onEmpty", onEmpty)
}
