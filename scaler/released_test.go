package scaler

import (
	"testing"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine/leader"
)

// The release saved this after 20 minutes of a 30-minute wait. It must not be changed to make a test pass.
const releasedRecord = `{"uid":"7f3a","target":"Deployment/app","triggers":[{"metadata":4037412483,` +
	`"memory":{"replicas":60,"highs":{"span":1800000000000,"current":5,"past":[[1000001,946684800000]]}},` +
	`"valid":{"metadata":{"policy":"scaleDown: {for: 30m}\nsignals: [{name: qps, total: q, perReplica: 100}]\n"}}}]}`

func TestAWaitThatTheReleaseSavedGoesOn(t *testing.T) {
	for name, policy := range map[string]string{
		"with the same policy":     "scaleDown: {for: 30m}\n" + total("q"),
		"by the last valid policy": "signal: []",
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", true, func(w *world) {
				time.Sleep(21 * time.Minute)
				w.set(500)
				app := w.deploy("app", 60, policy, func(o *manifest.ScaledObject) { o.Metadata.UID = "7f3a" })
				w.Resume([]leader.Record{{Key: "shop/app", Data: []byte(releasedRecord), Saved: time.Now().Add(-time.Minute)}})
				w.become(leader.Leader)

				w.pass(8*time.Minute, app)
				w.expect(app, 60)
				w.pass(90*time.Second, app)
				w.expect(app, 5)
			})
		})
	}
}
