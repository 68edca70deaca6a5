package kube

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/headroom/headroom/internal/config/manifest"
)

func TestAScalingIsToldToTheObjectThatNamesTheTarget(t *testing.T) {
	w, err := NewWatcher(&rest.Config{Host: "127.0.0.1:9"}, nil) // never run
	if err != nil {
		t.Fatal(err)
	}
	for name, spec := range map[string]string{
		"ours":         "{scaleTargetRef: {name: web}, triggers: [{type: external, metadata: {profile: web}}]}",
		"another-kind": "{scaleTargetRef: {name: web, kind: StatefulSet}, triggers: [{type: external, metadata: {profile: web}}]}",
		"keda-alone":   "{scaleTargetRef: {name: web}, triggers: [{type: cron}]}",
	} {
		_ = w.objects.GetStore().Add(slimObject(parse(t, fmt.Sprintf("{kind: ScaledObject, metadata: {namespace: shop, name: %s, uid: u}, spec: %s}", name, spec))))
	}
	var got []string
	w.OnScaling = func(o *manifest.ScaledObject, s manifest.Scaling) {
		got = append(got, fmt.Sprint(o.Key(), " ", o.Metadata.UID, " ", s))
	}
	web := func(uid string, generation, replicas int) *target {
		return builtInPaths.slimTarget(parse(t, fmt.Sprintf(
			"{kind: Deployment, metadata: {namespace: shop, name: web, uid: %s, generation: %d}, spec: {replicas: %d}}", uid, generation, replicas))).(*target)
	}
	deployments := manifest.TargetRef{APIVersion: "apps/v1", Kind: "Deployment"}
	w.changed(deployments, web("a", 1, 1), web("a", 2, 1)) // a new image
	w.changed(deployments, web("a", 2, 1), web("a", 3, 5))
	w.changed(deployments, web("a", 3, 5), web("b", 1, 1)) // deleted and made again
	if want := []string{fmt.Sprintf("shop/ours u {%d/3 1 5}", hashUID("a"))}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
