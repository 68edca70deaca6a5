package scaler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/leader"
	"github.com/headroom/headroom/pkg/decide"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

const typo = "warmpu: 1m\n"

func TestTheLastValidPolicyFollowsTheLoad(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.set(500)
		w.expect(w.deploy("app", 5, total("q")), 5)
		w.deploy("app", 5, total("other")+typo)
		r := w.deploy("app", 5, "{{{")
		w.set(1500)
		w.pass(time.Minute, r)
		w.expect(r, 15)
		if warning := w.Ask("", "")[0].Warning(decide.InvalidEdit); warning == nil || !strings.Contains(warning.String(), "YAML") {
			t.Errorf("the warning is %v", warning)
		}
		w.expect(w.deploy("app", 5, total("900")), 9)
		if warnings := w.Ask("", "")[0].Decision.Warnings; len(warnings) > 0 {
			t.Errorf("after the fix: %v", warnings)
		}
	})
}

func TestNoOtherTriggersPolicyIsTakenForTheLastValid(t *testing.T) {
	for name, edit := range map[string]func(*world) func(*manifest.ScaledObject){
		"another name": func(*world) func(*manifest.ScaledObject) { return named("other") },
		"another UID": func(*world) func(*manifest.ScaledObject) {
			return func(o *manifest.ScaledObject) { o.Metadata.UID = "new" }
		},
		"a shadow": func(w *world) func(*manifest.ScaledObject) {
			w.deploy("app", 20, total("100")+"shadow: true")
			return named("")
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", true, func(w *world) {
				w.deploy("app", 20, total("100"))
				w.expectError(w.deploy("app", 20, total("100")+typo, edit(w)), codes.InvalidArgument, "warmpu")
			})
		})
	}
}

func TestTheLastValidPolicySurvivesARestartIfTheConfigStillAllowsIt(t *testing.T) {
	const profiles = "profiles: [{name: web, policy: {signals: [{name: qps, total: 700, perReplica: 100}]}}]"
	var saved []leader.Record
	inWorld(t, profiles, true, func(w *world) {
		w.expect(w.deploy("app", 5, "profile: web"), 7)
		saved = w.Records()
	})
	inWorld(t, profiles, true, func(w *world) {
		r := w.deploy("app", 5, "profile: wbe") // while headroom was down
		w.expectError(r, codes.InvalidArgument, "wbe")
		w.Resume(saved)
		w.expect(r, 7)
		saved = w.Records()
	})
	inWorld(t, "", true, func(w *world) {
		w.Resume(saved)
		w.expectError(w.deploy("app", 5, "profile: wbe"), codes.InvalidArgument, "wbe")
	})
}

func overrideText(namespace, terms string) string {
	return fmt.Sprintf("{apiVersion: %s/%s, kind: Override, metadata: {name: inc, namespace: %s}, spec: {until: %s, reason: retries, %s}}",
		manifest.OverrideGroup, manifest.OverrideVersion, namespace, time.Now().Add(time.Hour).Format(time.RFC3339), terms)
}

func TestAnOverrideStaysInItsNamespaceAndEnds(t *testing.T) {
	inWorld(t, sharedDB, true, func(w *world) {
		const uses = "budgets: [{name: db, accesses: 1}]\n"
		cart, other := w.deploy("shop/cart", 10, uses+total("1000")), w.deploy("pay/api", 10, uses+total("1000"))
		o, err := manifest.ParseOverride(overrideText("shop", "factor: 5"))
		if err != nil {
			t.Fatal(err)
		}
		w.pass(10*time.Minute, cart)
		w.SetOverrides([]*manifest.Override{o})
		w.pass(5*time.Second, cart)
		w.expect(cart, 30)
		w.expect(other, 10)
		w.pass(50*time.Minute, cart)
		w.expect(cart, 10)
	})
}

func objectText(name, policy string) string {
	return fmt.Sprintf(`{"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "metadata": {"name": %q, "namespace": "shop"},
		"spec": {"scaleTargetRef": {"name": %[1]q}, "triggers": [{"type": "external", "metadata": {"scalerAddress": "headroom:9090", "policy": %q}}]}}`, name, policy)
}

func TestAPreviewChangesNothingAndRunsNoQuery(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.set(1000)
		r := w.deploy("pay", 10, total("q")+"scaleDown: {for: 60m}")
		w.pass(time.Minute, r)
		w.takeQueries()
		newQuery := []string{objectText("pay", total("secret"))}
		answered := []*pb.NewQuery{{Object: "shop/pay", Reading: "qps", Value: 400}}
		for want, request := range map[string]*pb.PreviewEditRequest{
			"10 → 1, 0 new":  {Objects: []string{objectText("pay", "signals: [{name: qps, total: q, perReplica: 1000}]\nscaleDown: {for: 60m}")}},
			"10 → 10, 1 new": {Objects: newQuery},
			"10 → 4, 0 new":  {Objects: newQuery, Answered: answered},
			"10 → 30, 0 new": {Namespace: "shop", Name: "pay", Set: []string{"qps=3000"}},
			"10 → 15, 0 new": {Overrides: []string{overrideText("shop", "factor: 1.5")}},
		} {
			reply, err := (&decisionService{s: w.Scaler}).PreviewEdit(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			got := fmt.Sprintf("%d → %d, %d new", reply.GetBefore()[0].GetExpectedReplicas(), reply.GetAfter()[0].GetExpectedReplicas(), len(reply.GetUnanswered()))
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		if len(w.takeQueries()) > 0 {
			t.Error("the source was asked")
		}
		w.expect(r, 10)
	})
}
