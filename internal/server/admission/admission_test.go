package admission_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/server/admission"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/scaler"
)

type tenReplicas struct{}

func (tenReplicas) Workload(*manifest.ScaledObject) (manifest.Workload, error) {
	return manifest.Workload{Target: decide.Target{Replicas: 10, Running: 10}}, nil
}

func object(policy string) string {
	return fmt.Sprintf(`{"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"name": "pay", "namespace": "shop"}, "spec": {
		"scaleTargetRef": {"name": "pay"}, "minReplicaCount": 1,
		"triggers": [{"type": "external", "metadata": {"scalerAddress": "headroom:9090", "policy": %q}}]}}`, policy)
}

func override(until time.Duration, names string) string {
	return fmt.Sprintf(`{"apiVersion": "%s/%s", "kind": "Override", "metadata": {"name": "inc", "namespace": "shop"},
		"spec": {"until": %q, "reason": "retries", "min": 20, "names": [%q]}}`,
		manifest.OverrideGroup, manifest.OverrideVersion, time.Now().Add(until).Format(time.RFC3339), names)
}

func TestOnlyAnErrorThatAnEditIntroducesIsRefused(t *testing.T) {
	const (
		valid  = "signals: [{name: qps, total: 1000, perReplica: 100}]\n"
		broken = valid + "warmpu: 1m\n"
	)
	c, errConfig := config.Parse("sources: [{name: main, url: 'http://127.0.0.1:9'}]")
	live, errObject := manifest.ParseObject(object(valid))
	if errConfig != nil || errObject != nil {
		t.Fatal(errConfig, errObject)
	}
	s := scaler.New(engine.Options{Config: c, Cluster: tenReplicas{}})
	s.Apply(live)
	paused := strings.Replace(object(broken), `"metadata": {`, `"metadata": {"annotations": {"autoscaling.keda.sh/paused": "true"}, `, 1)
	theirs := strings.NewReplacer(`"policy"`, `"queue"`, "headroom:", "vendor:").Replace(object("orders"))

	for name, c := range map[string]struct{ kind, old, next, want string }{
		"a new typo":         {"ScaledObject", object(valid), object(broken), "refused: shop/pay: warmpu"},
		"a new object's":     {"ScaledObject", "null", object(broken), "refused: shop/pay: warmpu"},
		"a second typo":      {"ScaledObject", object(broken), object(broken + "strtup: 1m"), "refused: shop/pay: strtup"},
		"one of two fixed":   {"ScaledObject", object(broken + "strtup: 1m"), object(broken), "admitted: headroom: shop/pay: warmpu"},
		"a pause":            {"ScaledObject", object(broken), paused, "admitted."},
		"a deletion":         {"ScaledObject", object(broken), "null", "admitted."},
		"another scaler":     {"ScaledObject", "null", theirs, "admitted."},
		"a small move":       {"ScaledObject", object(valid), object(strings.Replace(valid, "100}", "80}", 1)), "admitted."},
		"an extra zero":      {"ScaledObject", object(valid), object(strings.Replace(valid, "100}", "1000}", 1)), "admitted: headroom: shop/pay: this edit takes the count from 10 to 1,"},
		"a new query":        {"ScaledObject", object(valid), object(strings.Replace(valid, "1000", "up", 1)), "admitted: headroom: shop/pay: the edit has a new query"},
		"an override":        {"Override", "null", override(time.Hour, "pay"), "admitted."},
		"one that misses":    {"Override", "null", override(time.Hour, "pya"), "admitted: headroom: shop/inc: selects no ScaledObject"},
		"one that has ended": {"Override", "null", override(-time.Hour, "pay"), "admitted: headroom: shop/inc: its until has passed"},
		"one for a month":    {"Override", "null", override(720*time.Hour, "pay"), "refused: shop/inc: spec.until"},
	} {
		body := fmt.Sprintf(`{"request": {"uid": "1", "kind": {"kind": %q}, "object": %s, "oldObject": %s}}`, c.kind, c.next, c.old)
		w := httptest.NewRecorder()
		admission.Handler(s).ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/validate", strings.NewReader(body)))
		var review admissionv1.AdmissionReview
		if err := json.Unmarshal(w.Body.Bytes(), &review); err != nil || review.Response.UID != "1" {
			t.Fatalf("%s: %v in %s", name, err, w.Body)
		}
		got := "admitted."
		if r := review.Response; !r.Allowed {
			got = "refused: " + r.Result.Message
		} else if len(r.Warnings) > 0 {
			got = "admitted: " + strings.Join(r.Warnings, "\n")
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s\nwant %s", name, got, c.want)
		}
	}
}
