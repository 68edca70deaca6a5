package decode

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/policy"
)

// KEDASource is the name of the source that has other triggers' values. No source in a config can have it.
const KEDASource = "keda/metrics"

func (d *decoder) triggerKeys(m *yamlcheck.Map, q *policy.Query) keys {
	return keys{{"trigger", textValue, "The name of another trigger of this ScaledObject, in place of query.", func(n node) {
		name, _ := n.Text()
		q.Trigger, q.Source, q.Platform = cmp.Or(name, "?"), KEDASource, true
		if onEmpty := m.Get("onEmpty"); onEmpty.Present() {
			onEmpty.Fail("input.triggerOnEmpty")
		}
		switch o := d.owner; {
		case o == nil && !d.inProfile:
			n.Fail("input.triggerInPlatform")
		case o == nil || name == "":
		case o.Triggers != nil && !slices.Contains(o.Triggers(), name):
			n.Reject("input.noSuchTrigger", suggestTrigger(name, o.Triggers()))
		default:
			q.Match = []policy.Label{{Name: "namespace", Value: o.Namespace}, {Name: "scaledObject", Value: o.Name}}
			q.MaxAge = 2*cmp.Or(o.Polling, 30*time.Second) + time.Minute // two polls, and time for KEDA to be slow
		}
	}}}
}

func suggestTrigger(wrong string, names []string) message.Message {
	if len(names) == 0 {
		return message.New("input.nameATrigger")
	}
	return yamlcheck.Suggest(wrong, names)
}

// needsQuery refuses another trigger's value where that is not enough.
func needsQuery(n node, in *policy.Input, code string) {
	if in != nil && in.Trigger() != "" {
		n.Fail(code)
	}
}
