package engine

import (
	"slices"
	"testing"
)

func TestATriggerContinuesAnotherOnlyBeyondDoubt(t *testing.T) {
	type ids = []triggerID
	a, b, c, d := triggerID{Metadata: 1}, triggerID{Metadata: 2}, triggerID{Metadata: 3}, triggerID{Metadata: 4}
	named := func(name string, id triggerID) triggerID { return triggerID{Name: name, Metadata: id.Metadata} }
	for name, test := range map[string]struct {
		earlier, now ids
		want         []int
	}{
		"reordered":              {ids{a, b}, ids{b, a}, []int{1, 0}},
		"one of two is edited":   {ids{a, b}, ids{c, a}, []int{1, 0}},
		"both are edited":        {ids{a, b}, ids{c, d}, []int{-1, -1}},
		"both, but with names":   {ids{named("x", a), named("y", b)}, ids{named("y", c), named("x", d)}, []int{1, 0}},
		"one is added":           {ids{a}, ids{b, a}, []int{-1, 0}},
		"one is copied":          {ids{a}, ids{a, a}, []int{-1, -1}},
		"a shadow has gone live": {ids{{Metadata: 1, Shadow: true}}, ids{b}, []int{-1}},
	} {
		got := pair(test.earlier, test.now)
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
