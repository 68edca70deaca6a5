package manifest

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/config/decode"
)

func TestAPanicInTheDecoderIsAnInvalidPolicy(t *testing.T) {
	const text = "signals: [{name: qps, total: 500, perReplica: 100}]\n"
	for policy, isShadow := range map[string]bool{text: false, text + "shadow: true": true} {
		o := new(ScaledObject)
		o.Spec.Triggers = []TriggerSpec{{Type: "external", Metadata: map[string]string{"policy": policy}}}
		trigger := o.Compile(nil)[0] // the decoder reads the platform's zone
		saysSo := trigger.Err != nil && strings.Contains(trigger.Err.Error(), "bug in headroom")
		if !saysSo || trigger.Shadow != isShadow {
			t.Fatalf("got %+v", trigger)
		}
		trigger.FallBack(nil, trigger.Spec().Metadata)
		if trigger.Err == nil {
			t.Errorf("a last valid policy that panics too is in force")
		}
		trigger.FallBack(new(decode.Platform), trigger.Spec().Metadata)
		if trigger.Err != nil || trigger.Rejected == nil {
			t.Errorf("with a last valid policy: %+v", trigger)
		}
	}
}
