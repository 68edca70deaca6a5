package trial

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/text/format"
	"github.com/headroom/headroom/internal/whatif"
	"github.com/headroom/headroom/pkg/policy"
)

// Flags reads the flags that name objects and their readings, for every command.
type Flags struct {
	Triggers []*manifest.Trigger
	Problems *yamlcheck.Problems
}

// Reading is an input of one of the Triggers, by its index.
type Reading struct {
	Trigger int
	Input   *policy.Input
}

// Readings returns what the left side of [OBJECT:]READING=VALUE names, and the right side.
// The placeholder is VALUE or FILE.
func (f Flags) Readings(flag, given, placeholder string) (found []Reading, value yamlcheck.Node) {
	name, text, _ := strings.Cut(given, "=")
	value = f.Problems.Flag(flag+" "+name, text)
	if text == "" {
		value.Fail("flag.noValue", placeholder)
		return nil, value
	}
	return f.Named(value, name), value
}

// Named returns what [OBJECT:]READING names. If that is nothing, it reports a fault at a place.
func (f Flags) Named(place yamlcheck.Node, name string) (found []Reading) {
	object, input, qualified := strings.Cut(name, ":")
	if !qualified {
		object, input = "", name
	}
	var names []string
	for _, i := range f.objects(place, object) {
		for _, in := range f.Triggers[i].Policy.Inputs {
			names = append(names, in.Name)
			if in.Name == input {
				found = append(found, Reading{i, in})
			}
		}
	}
	if found == nil && names != nil {
		slices.Sort(names)
		place.Fail("flag.notAReading", yamlcheck.Suggest(input, slices.Compact(names)))
	}
	return found
}

// Value is Readings for a flag that gives a number. It returns the flag's place too, for the caller to report a fault at.
func (f Flags) Value(flag, given string) (found []Reading, number float64, place yamlcheck.Node) {
	found, place = f.Readings(flag, given, "VALUE")
	switch {
	case found == nil:
	case found[0].Input.Range == policy.Share:
		number, _ = place.Share()
	default:
		number, _ = place.Number()
	}
	return found, number, place
}

// Set applies one --set. It replaces each of the Triggers that has the reading with a copy that has the number.
func (f Flags) Set(given string) (found []Reading, place yamlcheck.Node) {
	found, number, place := f.Value("--set", given)
	for _, r := range found {
		f.Triggers[r.Trigger] = With(f.Triggers[r.Trigger], r.Input, number)
	}
	return found, place
}

// namedLast orders the values of --set so that OBJECT:READING beats a bare READING, whatever their order.
func namedLast(set []string) []string {
	var bare, named []string
	for _, given := range set {
		name, _, _ := strings.Cut(given, "=")
		if strings.Contains(name, ":") {
			named = append(named, given)
		} else {
			bare = append(bare, given)
		}
	}
	return append(bare, named...)
}

// With returns a copy of a trigger, as if its policy had been written with a number in place of an input.
func With(t *manifest.Trigger, in *policy.Input, number float64) *manifest.Trigger {
	t = new(*t)
	t.Policy = whatif.Set(t.Policy, in, number)
	return t
}

// Replicas reads every --replicas, and returns each trigger's count or nil.
// OBJECT=COUNT beats a bare COUNT, whatever their order.
func (f Flags) Replicas(flags []string) []*int {
	counts := make([]*int, len(f.Triggers))
	named := make([]bool, len(f.Triggers))
	for _, given := range flags {
		name, text, hasName := strings.Cut(given, "=")
		if !hasName {
			name, text = "", given
		}
		value := f.Problems.Flag("--replicas", text)
		n, _ := value.Int(0, policy.MaxReplicas)
		for _, i := range f.objects(value, name) {
			if name != "" || !named[i] {
				counts[i] = &n
				named[i] = name != ""
			}
		}
	}
	return counts
}

// objects returns the indexes of those with a name or namespace/name, or of all for an empty one.
func (f Flags) objects(place yamlcheck.Node, name string) (found []int) {
	names := make([]string, len(f.Triggers))
	for i, t := range f.Triggers {
		names[i] = t.Object.Metadata.Name
		if name == "" || name == names[i] || name == t.Object.Key() {
			found = append(found, i)
		}
	}
	if found == nil {
		place.Fail("flag.notAnObject", format.Quoted(name), yamlcheck.Suggest(name, names))
	}
	return found
}
