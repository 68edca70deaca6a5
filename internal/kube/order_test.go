package kube

import (
	"testing"
	"time"

	"github.com/headroom/headroom/pkg/decide"
)

func TestWhichTargetsStartTheirPodsInTurn(t *testing.T) {
	for text, want := range map[string]decide.StartOrder{
		"{kind: Deployment, spec: {minReadySeconds: 5}}":                 {},
		"{kind: StatefulSet, spec: {podManagementPolicy: Parallel}}":     {},
		"{kind: StatefulSet, spec: {podManagementPolicy: OrderedReady}}": {InTurn: true},
		"{kind: StatefulSet, spec: {minReadySeconds: 5}}":                {InTurn: true, MinReady: 5 * time.Second},
	} {
		if got := builtInPaths.slimTarget(parse(t, text)).(*target).state.Order; got != want {
			t.Errorf("%s: %+v", text, got)
		}
	}
}

func TestAnOperatorsTargetStartsItsPodsAsItsStatefulSetDoes(t *testing.T) {
	database := builtInPaths.slimTarget(parse(t, "{kind: Database, metadata: {uid: db}}")).(*target)
	o := owners{owned: map[uid][]identified{}}
	if got := o.orderOf(database); got.InTurn {
		t.Errorf("with no StatefulSet: %+v", got)
	}
	o.replace(nil, builtInPaths.slimTarget(parse(t,
		"{kind: StatefulSet, metadata: {uid: set, ownerReferences: [{uid: db, controller: true}]}}")))
	if got := o.orderOf(database); !got.InTurn {
		t.Errorf("with one: %+v", got)
	}
}
