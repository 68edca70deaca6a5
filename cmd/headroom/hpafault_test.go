package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestPreflightIsANoGoForAnHPAThatCannotAct(t *testing.T) {
	hpaOf := func(name, target, conditions string) string {
		return fmt.Sprintf(`---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s, namespace: shop},
 spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}}, status: {conditions: [%s]}}
`, name, target, conditions)
	}
	const ambiguous = `{type: ScalingActive, status: "False", reason: AmbiguousSelector}`
	cart := scaled("cart", sale(10), "requests: {cpu: 1}", "")
	adopts := strings.Replace(cart, "minReplicaCount: 2", "advanced: {horizontalPodAutoscalerConfig: {name: old}}", 1)
	for name, c := range map[string]struct{ documents, want string }{
		"its own works":       {cart + hpaOf("keda-hpa-cart", "cart", "") + hpaOf("pay", "pay", ambiguous), `sale: GO`},
		"its own is stopped":  {cart + hpaOf("keda-hpa-cart", "cart", ambiguous), `NO-GO(?s).* hpa .*the same pods`},
		"there is another":    {cart + hpaOf("old", "cart", ""), `NO-GO(?s).*shop/cart +hpa .*HPA old`},
		"it takes that other": {adopts + hpaOf("old", "cart", ""), `sale: GO`},
	} {
		t.Run(name, func(t *testing.T) { wantMatches(t, preflightOf(t, c.documents).stdout, c.want) })
	}
}
