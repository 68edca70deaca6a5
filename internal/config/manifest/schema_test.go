package manifest

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestASpecIsCheckedAgainstKEDAsCRD(t *testing.T) {
	const target, triggers = "scaleTargetRef: {name: cart}", "triggers: [{type: cpu, metadata: {value: '60'}}]"
	const valid = target + ", " + triggers
	for name, c := range map[string]struct{ spec, want string }{
		"valid":            {valid, ""},
		"a quantity":       {valid + ", advanced: {horizontalPodAutoscalerConfig: {behavior: {scaleUp: {tolerance: 0}}}}", ""},
		"missing":          {triggers, "spec.scaleTargetRef"},
		"missing, in list": {target + ", triggers: [{type: cpu}]", "spec.triggers[0].metadata"},
		"the wrong type":   {valid + ", minReplicaCount: two", "spec.minReplicaCount"},
		"not quoted":       {target + ", triggers: [{type: cpu, metadata: {value: 60}}]", "spec.triggers[0].metadata.value"},
		"not in the enum":  {valid + ", fallback: {failureThreshold: 3, replicas: 2, behavior: keep}", "currentReplicas"},
		"cut short":        {valid + ", maxReplicas: 9", "maxReplicaCount"},
		"misplaced":        {valid + ", useCachedMetrics: true", "spec.triggers[].useCachedMetrics"},
	} {
		t.Run(name, func(t *testing.T) {
			var document yaml.Node
			if err := yaml.Unmarshal([]byte("spec: {"+c.spec+"}"), &document); err != nil {
				t.Fatal(err)
			}
			switch problems := checkSchema(document.Content[0]); {
			case c.want == "" && len(problems) == 0:
			case c.want == "" || len(problems) != 1 || !strings.Contains(problems[0].String(), c.want):
				t.Errorf("got %v, want %q", problems, c.want)
			}
		})
	}
}
