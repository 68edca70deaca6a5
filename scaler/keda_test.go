package scaler

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/headroom/headroom/internal/config/manifest"
)

func TestOnlyATriggerThatIsDefinedInItsObjectIsAnswered(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.expect(w.deploy("app", 1, total("500")), 5)
		w.expectError(ref("app", total("secret")), codes.PermissionDenied, "is not defined")
		w.expectError(ref("job", total("secret")), codes.NotFound, "ScaledJob is not supported")
		w.Remove("shop", "app")
		w.expectError(ref("app", total("500")), codes.NotFound, "no such ScaledObject")
		if queries := w.takeQueries(); len(queries) > 0 {
			t.Errorf("%d queries were run", len(queries))
		}
	})
}

func TestFaultsGiveTheirCodeAndMessage(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.expectError(w.deploy("typo", 3, "signals: [{name: qps, total: 1, perReplica: 0}]"), codes.InvalidArgument, "shop/typo: signals[0].perReplica: must be above 0")
		w.expectError(w.deploy("value", 3, total("1"), func(o *manifest.ScaledObject) { o.Spec.Triggers[0].MetricType = "Value" }), codes.InvalidArgument, "metricType: Value")
		gone := w.deploy("gone", 3, total("1"))
		w.with(func() { delete(w.replicas, "gone") })
		w.expectError(gone, codes.Unavailable, "does not exist")
	})
}

func TestThousandsOfTriggersInOneObjectAreRefusedAtOnce(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		w.deploy("app", 1, total("q"), func(o *manifest.ScaledObject) {
			for i := range 2000 {
				o.Spec.Triggers = append(o.Spec.Triggers, manifest.TriggerSpec{Type: "external", Metadata: ref("app", total(numbered("q")(i))).GetScalerMetadata()})
			}
		})
		began := time.Now()
		w.expectError(ref("app", total("q1999")), codes.InvalidArgument, "more than 8 headroom triggers")
		if waited := time.Since(began); waited > 0 || len(w.takeQueries()) > 0 {
			t.Errorf("the call waited %v, or ran queries", waited)
		}
	})
}

func TestASecretFromTheEnvironmentIsNeverEchoed(t *testing.T) {
	inWorld(t, "", false, func(w *world) {
		r := ref("app", total("1"))
		r.ScalerMetadata["tokenFromEnv"] = "hunter2"
		if _, err := w.call(r); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAShadowTriggerChangesNothingAndNeverFails(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		beside := func(o *manifest.ScaledObject) {
			o.Spec.Triggers = append(o.Spec.Triggers, manifest.TriggerSpec{Type: "cpu"})
		}
		for _, policy := range []string{total("4000"), total("hang"), "signals: [{"} {
			w.expect(w.deploy("alone", 7, "shadow: true\n"+policy), 7)
			w.expect(w.deploy("beside", 7, "shadow: true\n"+policy, beside), 0)
		}
		r := w.deploy("app", 7, "shadow: true\n"+total("4000"), beside)
		w.pass(time.Minute, r)
		if d := w.Ask("shop", "app")[0].Proto(); d.GetDesiredReplicas() != 40 || d.GetShadow().GetMostMore() != 33 || d.GetShadow().GetMoreSeconds() < 45 {
			t.Errorf("it recorded %v", d)
		}
	})
}

// KEDA keeps an object active while all its triggers are cpu or memory. With a shadow they no longer are.
func TestAShadowBesideOnlyCPUKeepsItsObjectActive(t *testing.T) {
	for other, want := range map[string]bool{"cpu": true, "rabbitmq": false} {
		inWorld(t, "", true, func(w *world) {
			r := w.deploy("app", 7, "shadow: true\n"+total("0"), func(o *manifest.ScaledObject) {
				o.Spec.IdleReplicaCount = new(0)
				o.Spec.Triggers = append(o.Spec.Triggers, manifest.TriggerSpec{Type: other})
			})
			got, err := w.keda.IsActive(t.Context(), r)
			if err != nil || got.GetResult() != want {
				t.Errorf("beside %s: active is %v (%v), want %v", other, got.GetResult(), err, want)
			}
		})
	}
}

func TestAloneItTakesItsLastAnswerAsTheCount(t *testing.T) {
	inWorld(t, "", false, func(w *world) {
		r := ref("app", "signals: [{name: pool, level: q, above: 0.8, below: 0.2, step: 2}]")
		w.set(0.9)
		w.expect(r, 2)
		w.expect(r, 2) // cooling down
		time.Sleep(61 * time.Second)
		w.expect(r, 4)
		time.Sleep(11 * time.Minute)
		if left := w.Ask("", ""); len(left) > 0 {
			t.Error("an object that nobody asks about is kept")
		}
		w.expect(r, 2)
	})
}

type activityStream struct {
	grpc.ServerStream
	context func() context.Context
	sent    chan bool
}

func (s activityStream) Context() context.Context { return s.context() }

func (s activityStream) Send(r *externalscaler.IsActiveResponse) error {
	s.sent <- r.GetResult()
	return nil
}

func TestAStreamWakesFromZeroWithinAnIntervalAndOutlivesAReload(t *testing.T) {
	inWorld(t, "", true, func(w *world) {
		r, stream := w.deploy("app", 0, total("q")), activityStream{context: w.Context, sent: make(chan bool)}
		go func() { _ = w.keda.StreamIsActive(r, stream) }()
		if <-stream.sent {
			t.Fatal("active with no load")
		}
		time.Sleep(10 * time.Minute)
		if err := w.Reload(w.parse(""), w.sources()); err != nil {
			t.Fatal(err)
		}
		w.set(5)
		began := time.Now()
		if !<-stream.sent || time.Since(began) > 17*time.Second {
			t.Errorf("not woken after %v", time.Since(began))
		}
	})
}
