package yamlcheck

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func entries(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "example.com/key%d: value%d, ", i, i)
	}
	return text.String()
}

func parse(t testing.TB, text string) *yaml.Node {
	t.Helper()
	n, err := Parse(text, 1_000_000)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestDecodeAgreesWithTheLibrary(t *testing.T) {
	type object struct {
		Name   string
		Count  *int
		Labels map[string]string
	}
	wide := entries(100)
	for name, text := range map[string]string{
		"a wide map":                 "{labels: {" + wide + "number: 1, empty: null}}",
		"a wide struct":              "{name: a, " + wide + "count: 3}",
		"a merge yields":             "{base: &b {name: b, count: 2}, <<: *b, " + wide + "name: a}",
		"a merge of wide maps":       "{base: &b {" + wide + "a: base, b: base}, labels: {<<: [*b, {c: d}], a: own}}",
		"a repeated key":             "{labels: {a: 1, " + wide + "a: 2}}",
		"a repeat that is not read":  "{name: a, other: {a: 1, " + wide + "a: 2}}",
		"a value of the wrong shape": "{labels: {" + wide + "a: [1]}}",
	} {
		var got, want object
		n := parse(t, text)
		err, wantErr := Decode(n, &got), n.Decode(&want)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v, %v", name, got, err, want, wantErr)
		}
	}
}

// comparisons counts those that the library makes to find repeated keys.
func comparisons(n *yaml.Node) (count int) {
	if keys := len(n.Content) / 2; n.Kind == yaml.MappingNode {
		count = keys * (keys - 1) / 2
	}
	for _, child := range n.Content {
		count += comparisons(child)
	}
	return count
}

func TestDecodeComparesEachKeyWithFewOthers(t *testing.T) {
	const keys = 20_000
	if got := comparisons(narrowed(parse(t, "metadata: {labels: {"+entries(keys)+"}}"))); got > 10*keys {
		t.Errorf("%d comparisons for %d keys", got, keys)
	}
}

// BenchmarkWideMap should take ten times as long for ten times the keys.
func BenchmarkWideMap(b *testing.B) {
	for _, keys := range []int{8_000, 80_000} {
		n := parse(b, "{"+entries(keys)+"}")
		b.Run(fmt.Sprint("Decode/", keys), func(b *testing.B) {
			for b.Loop() {
				_ = Decode(n, new(map[string]string))
			}
		})
		b.Run(fmt.Sprint("Strings/", keys), func(b *testing.B) {
			for b.Loop() {
				new(Problems).Root(n, "").Strings()
			}
		})
	}
}
