package manifest

import (
	"slices"
	"testing"
)

func TestAnotherScalersTriggerIsNotTakenForHeadrooms(t *testing.T) {
	trigger := func(address string, more ...string) TriggerSpec {
		metadata := map[string]string{"scalerAddress": address, "query": "q", "threshold": "5"}
		for _, key := range more {
			metadata[key] = "x"
		}
		return TriggerSpec{Type: "external", Metadata: metadata}
	}
	policy := TriggerSpec{Type: "external", Metadata: map[string]string{"scalerAddress": "scaler.ops:7000", "policy": "{}"}}
	for name, c := range map[string]struct {
		triggers []TriggerSpec
		ours     []bool
	}{
		"by its name":              {[]TriggerSpec{trigger("headroom.ops:7000", "typo")}, []bool{true}},
		"by its port":              {[]TriggerSpec{trigger("scaler.ops:9090")}, []bool{true}},
		"on another port":          {[]TriggerSpec{trigger("vendor.ops:6000")}, []bool{false}},
		"with keys of its own":     {[]TriggerSpec{trigger("vendor.ops:9090", "apiRegion")}, []bool{false}},
		"beside one with a policy": {[]TriggerSpec{trigger("vendor.ops:9090"), policy, trigger("scaler.ops:7000")}, []bool{false, true, true}},
	} {
		o := &ScaledObject{Spec: Spec{Triggers: c.triggers}}
		var got []bool
		for _, spec := range c.triggers {
			got = append(got, o.ForHeadroom()(&spec))
		}
		if !slices.Equal(got, c.ours) {
			t.Errorf("%s: %v, want %v", name, got, c.ours)
		}
	}
}
