package kube

import (
	"fmt"
	"log/slog"
	"reflect"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/pkg/decide"
)

func TestWhatStopsAnObjectsHPA(t *testing.T) {
	const own = "keda-hpa-cart"
	hpaOf := func(name, target, condition string) string {
		return fmt.Sprintf(`{kind: HorizontalPodAutoscaler, metadata: {name: %s, namespace: shop},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}}, status: {conditions: [%s]}}`,
			name, target, condition)
	}
	not := func(condition, reason string) string {
		return hpaOf(own, "cart", fmt.Sprintf(`{type: %s, status: "False", reason: %s}`, condition, reason))
	}
	fault := func(kind decide.HPAFaultKind, detail string) *decide.HPAFault {
		return &decide.HPAFault{Kind: kind, HPA: own, Detail: detail}
	}
	stopped := func(reason string) *decide.HPAFault { return fault(decide.HPAStopped, reason) }
	atZero := not("ScalingActive", "ScalingDisabled")
	for name, c := range map[string]struct {
		hpas []string
		want *decide.HPAFault
	}{
		"it works":         {[]string{not("ScalingLimited", "DesiredWithinRange"), hpaOf("other", "pay", "")}, nil},
		"it is at zero":    {[]string{atZero}, nil},
		"a rival, at zero": {[]string{atZero, hpaOf("old", "cart", "")}, fault(decide.HPAHasRival, "old")},
		"there is none":    {nil, fault(decide.HPAMissing, "")},
		"it may not scale": {[]string{not("AbleToScale", "FailedUpdateScale")}, stopped("FailedUpdateScale")},
		"it has no pods":   {[]string{not("ScalingActive", "InvalidSelector")}, stopped("InvalidSelector")},
		"selectors overlap": {
			[]string{not("ScalingActive", "AmbiguousSelector")}, fault(decide.HPAAmbiguous, "AmbiguousSelector"),
		},
		"no metrics come": {
			[]string{not("ScalingActive", "FailedGetExternalMetric")},
			fault(decide.HPALacksMetrics, "FailedGetExternalMetric"),
		},
	} {
		w, err := NewWatcher(&rest.Config{Host: "127.0.0.1:9"}, slog.New(slog.DiscardHandler)) // it is never run
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range c.hpas {
			if err := w.hpas.GetStore().Add(slimHPA(parse(t, text))); err != nil {
				t.Fatal(err)
			}
		}
		var o manifest.ScaledObject
		o.Metadata.Namespace, o.Metadata.Name, o.Spec.ScaleTargetRef.Name = "shop", "cart", "cart"
		var got manifest.Workload
		w.describeHPA(&got, &o)
		if !reflect.DeepEqual(got.Target.HPAFault, c.want) {
			t.Errorf("%s: %+v, want %+v", name, got.Target.HPAFault, c.want)
		}
	}
}
