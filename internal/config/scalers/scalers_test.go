package scalers

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/config/manifest"
)

type parameter struct{ Name, Default string }

func TestKeysAndDefaultsAreThoseOfKEDAsSchema(t *testing.T) {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/kedacore/keda/v2").Output()
	if err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/schema/generated/scalers-schema.json")
	var schema struct {
		Scalers []struct {
			Type       string
			Parameters []parameter
		}
	}
	if err != nil || json.Unmarshal(text, &schema) != nil {
		t.Fatal("the schema cannot be read: ", err)
	}
	unset := strings.NewReplacer("|0|", "||", "|-1|", "||") // KEDA's ways to say that there is no default
	var left []string
	for _, scaler := range schema.Scalers {
		ours, ok := settingsOf(&manifest.TriggerSpec{Type: scaler.Type, Metadata: map[string]string{"mode": "QueueLength", "consumerGroup": "g"}})
		if !ok {
			left = append(left, scaler.Type)
		}
		for _, s := range []setting{ours.target, ours.activation} {
			if s.key != "" && !slices.ContainsFunc(scaler.Parameters, func(p parameter) bool {
				return p.Name == s.key && unset.Replace("|"+p.Default+"|") == "|"+s.fallback+"|"
			}) {
				t.Errorf("%s has no %s with a default of %q", scaler.Type, s.key, s.fallback)
			}
		}
	}
	if got, want := fmt.Sprint(left), "[cpu memory cron external-push external forgejo-runner solace-direct-messaging solace-event-queue]"; got != want {
		t.Errorf("the scalers that are not known are %s, want %s", got, want)
	}
}

func TestATargetDependsOnTheScalersMode(t *testing.T) {
	for trigger, want := range map[string]string{
		"rabbitmq":                                  "{20 0 }",
		"rabbitmq queueLength=7":                    "{7 0 }",
		"rabbitmq mode=MessageRate value=2.5":       "{2.5 0 mode: MessageRate}",
		"redis-sentinel activationListLength=3":     "{5 3 }",
		"redis-cluster-streams streamLength=9":      "{9 0 }",
		"redis-streams consumerGroup=g lagCount=40": "{40 0 }",
		"artemis-queue":                             "{10 10 }",
		"github-runner targetWorkflowQueueLength=3": "{3 2 }",
		"aws-sqs-queue queueLengthFromEnv=LENGTH":   "takes its queueLength from",
		"postgresql":                                "has no targetQueryValue",
		"kafka lagThreshold=0":                      `lagThreshold of "0"`,
		"datadog queryValue=5 type=global":          "metricType Value",
	} {
		words := strings.Fields(trigger)
		spec := manifest.TriggerSpec{Type: words[0], Metadata: map[string]string{}}
		for _, pair := range words[1:] {
			key, value, _ := strings.Cut(pair, "=")
			spec.Metadata[key] = value
		}
		if terms, err := Of(&spec); (err == nil) != strings.HasPrefix(want, "{") || !strings.Contains(fmt.Sprint(terms, err), want) {
			t.Errorf("%s: got %v, %v, want %s", trigger, terms, err, want)
		}
	}
}
