package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

const orderedYAML = `
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}, annotations: {%s: 5s}}
    spec: {containers: [{name: app, image: app}]}
`

// Its pods take 5s, and up to 2s more on a busy machine, which their startup has to allow for.
func TestAnOrderedStatefulSetIsReadyForItsPromo(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	headroom := ns.Headroom()
	ns.Apply(fmt.Sprintf(orderedYAML, stack.ReadyAfter))
	db := ns.Watch("apps/v1", "StatefulSet", "db")
	db.WaitForReady(2)

	start := time.Now().Add(90 * time.Second).Truncate(time.Second)
	db.Scale(stack.ScaledObject{Min: 2, Max: 20}, headroom.Trigger(
		"{startup: 8s, windows: [{name: sale, %s, min: 8}]}", between(start, start.Add(time.Hour))))
	db.StaysFor(2, 10*time.Second) // six starts of 8s need little over a minute
	time.Sleep(time.Until(start))
	if ready := db.Ready(); ready != 8 {
		t.Errorf("%d of 8 pods are ready at the start", ready)
	}
}
