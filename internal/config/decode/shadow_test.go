package decode_test

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/decode"
)

func TestOnlyItsOwnKeyMakesABrokenPolicyAShadow(t *testing.T) {
	c, err := config.Parse("profiles: [{name: trial, policy: {shadow: true}}]")
	if err != nil {
		t.Fatal(err)
	}
	const typo, notYAML = "signls: []\n", "warmup: a: b\n"
	for name, tc := range map[string]struct {
		policy, key, value string
		want               bool
	}{
		"a label":                       {policy: "signals: [{name: a, total: {metric: m, labels: {shadow: 'true'}}}]"},
		"a label in text that is bad":   {policy: notYAML + "signals:\n- total:\n    labels:\n      shadow: true"},
		"a label at the margin":         {policy: notYAML + "labels: {\nshadow: true\n}"},
		"a label in an open map":        {policy: "{signals: [{total: {labels: {a: b, shadow: true"},
		"an entry of a list":            {policy: notYAML + "signals:\n- shadow: true"},
		"a query":                       {policy: typo + `total: 'up{a="shadow: true"}'`},
		"a query on several lines":      {policy: notYAML + "total: \"up\nshadow: true\n\""},
		"a query in a block":            {policy: notYAML + "total: |\n  shadow: true"},
		"a query in one line of flow":   {policy: `{total: "a, shadow: true", b`},
		"a comment":                     {policy: notYAML + "# shadow: true"},
		"a longer key":                  {policy: notYAML + "no-shadow: true"},
		"a longer value":                {policy: notYAML + "shadow: true-ish"},
		"false over the profile's true": {policy: notYAML + "shadow: false", key: "profile", value: "trial"},

		"beside a typo":             {policy: typo + "shadow: true", want: true},
		"in the wrong case":         {policy: "Shadow: true", want: true},
		"with an unknown profile":   {policy: "{profile: gone, shadow: yes}", want: true},
		"in text that is bad":       {policy: notYAML + "shadow: 'true' # for now", want: true},
		"indented, from Windows":    {policy: "# web\r\n  warmup: a: b\r\n  shadow: on\r\n", want: true},
		"after an open bracket":     {policy: "signals: [{name: a\nshadow: true\nwindows: [{name: b}]", want: true},
		"after an open quote":       {policy: "startup: \"1m\nshadow: true\nwarmup: \"2m\"", want: true},
		"in flow that is bad":       {policy: "{signals: [{name: a}, shadow: true}", want: true},
		"in JSON that is bad":       {policy: "{\n \"warmup\": \"1m\"\n \"shadow\": true\n}", want: true},
		"in a policy that is huge":  {policy: strings.Repeat("# padding\n", 7000) + "shadow: true", want: true},
		"in the metadata":           {policy: notYAML, key: "shadow", value: "true", want: true},
		"in the metadata's profile": {policy: notYAML, key: "profile", value: "trial", want: true},
		"in the policy's profile":   {policy: notYAML + "profile: trial", want: true},
	} {
		metadata := map[string]string{"policy": tc.policy}
		if tc.key != "" {
			metadata[tc.key] = tc.value
		}
		if _, err := c.Platform.Trigger(owner, metadata); err == nil || decode.Salvage(err).Shadow != tc.want {
			t.Errorf("%s: want an error, and shadow %v; got %v", name, tc.want, err)
		}
	}
}
