// Package scalers knows how KEDA's own scalers turn a trigger's value into replicas.
package scalers

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/text/message"
)

// Terms are those of a trigger that asks for its value over Target, and is active while that value is over Activation.
type Terms struct {
	Target, Activation float64
	// AlsoActive is the setting by which KEDA keeps the trigger active on something other than its value, if there is one.
	AlsoActive string
}

// Of returns a trigger's terms, or why they are not known.
func Of(t *manifest.TriggerSpec) (Terms, error) {
	s, ok := settingsOf(t)
	switch {
	case t.External():
		return Terms{}, message.NewError("scaler.external")
	case !ok:
		return Terms{}, message.NewError("scaler.unknown")
	case !t.IsAverageValue() || t.Type == "datadog" && strings.EqualFold(t.Metadata["type"], "global"):
		return Terms{}, message.NewError("scaler.notAverage", cmp.Or(t.MetricType, "Value"))
	}
	target, err := s.target.read(t, "")
	if err == nil && target <= 0 {
		err = message.NewError("scaler.badNumber", s.target.key, format.Quoted(t.Metadata[s.target.key]))
	}
	activation, errActivation := s.activation.read(t, "0")
	if t.Type == "github-runner" { // it is active from its target on
		activation = target - 1
	}
	return Terms{target, activation, alsoActive(t)}, cmp.Or(err, errActivation)
}

func (s setting) read(t *manifest.TriggerSpec, otherwise string) (float64, error) {
	text := cmp.Or(strings.TrimSpace(t.Metadata[s.key]), s.fallback, otherwise)
	switch value, err := strconv.ParseFloat(text, 64); {
	case t.Metadata[s.key+"FromEnv"] != "" && t.Metadata[s.key] == "":
		return 0, message.NewError("scaler.fromEnv", s.key)
	case text == "":
		return 0, message.NewError("scaler.noTarget", s.key)
	case err != nil || !(value >= 0 && value < 1e18):
		return 0, message.NewError("scaler.badNumber", s.key, format.Quoted(format.Clip(text, 40)))
	default:
		return value, nil
	}
}

// settingsOf allows for the scalers whose keys depend on their mode.
func settingsOf(t *manifest.TriggerSpec) (settings, bool) {
	kind := strings.NewReplacer("redis-cluster", "redis", "redis-sentinel", "redis").Replace(t.Type)
	s, ok := known[kind]
	has := func(key string) bool { return t.Metadata[key] != "" && t.Metadata[key] != "0" }
	switch {
	case kind == "rabbitmq" && !has("mode") && !has("value"):
		s.target = setting{"queueLength", "20"}
	case kind == "redis-streams" && !has("consumerGroup"):
		s.target.key = "streamLength"
	case kind == "redis-streams" && has("lagCount"):
		s.target.key = "lagCount"
	case kind == "gcp-pubsub" && has("subscriptionSize"):
		s.target.key = "subscriptionSize"
	case kind == "datadog" && isTrue(t, "useClusterAgentProxy"):
		s = settings{setting{key: "targetValue"}, setting{key: "activationTargetValue"}}
	}
	return s, ok
}

func alsoActive(t *manifest.TriggerSpec) string {
	switch mode := t.Metadata["mode"]; {
	case t.Type == "rabbitmq" && mode != "" && mode != "QueueLength" && mode != "DeliverGetRate":
		return "mode: " + mode
	case isKafka(t) && isTrue(t, "excludePersistentLag"):
		return "excludePersistentLag"
	case t.Type == "temporal" && isTrue(t, "includeRunningWorkflowCount"):
		return "includeRunningWorkflowCount"
	}
	return ""
}

// Cap says how a trigger limits the value that it reports, and how to lift that. It reports false if there is no limit.
func Cap(t *manifest.TriggerSpec) (message.Message, bool) {
	switch key := known[t.Type].target.key; {
	case isKafka(t):
		return message.New("scaler.kafkaCap"), !isTrue(t, "allowIdleConsumers")
	case t.Type == "azure-eventhub", t.Type == "liiklus":
		return message.New("scaler.cap", key), true
	}
	return message.Message{}, false
}

func isKafka(t *manifest.TriggerSpec) bool { return t.Type == "kafka" || t.Type == "apache-kafka" }

func isTrue(t *manifest.TriggerSpec, key string) bool {
	is, _ := strconv.ParseBool(t.Metadata[key])
	return is
}
