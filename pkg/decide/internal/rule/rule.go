// Package rule is what every rule returns, and the fold that makes one count of it.
//
// A rule reads the observed facts and its own memory, and returns a [Ruling]. It sees no other rule's state.
// The package imports only the models of the policy and the HPA, and the messages.
package rule

// Rule is a part of a policy or of a ScaledObject that can set the count.
type Rule struct {
	Kind Kind
	Name string // of a signal, a window, an override or a budget
}

func (r Rule) String() string {
	if r.Name == "" {
		return string(r.Kind)
	}
	return string(r.Kind) + "/" + r.Name
}

// Kind lets a program tell rules apart.
type Kind string

// The kinds of rule, in the order in which they are applied.
const (
	BySignal     Kind = "signal"
	BySaturation Kind = "saturation"
	ByRollout    Kind = "rollout"
	ByHold       Kind = "hold"
	ByScaleUp    Kind = "scaleUp"
	ByScaleDown  Kind = "scaleDown"
	ByAfterDrop  Kind = "afterDrop"
	ByLastPod    Kind = "lastPod"
	ByWindow     Kind = "window"
	ByOverride   Kind = "override"
	ByBudget     Kind = "budget"
	ByMinimum    Kind = "minReplicaCount"
	ByMaximum    Kind = "maxReplicaCount"
	ByPause      Kind = "paused"
	ByIdle       Kind = "idle"
)

// Named returns the rule of this kind that has a name.
func (k Kind) Named(name string) Rule { return Rule{k, name} }

// drives reports whether rules of this kind say what is wanted. The other kinds delay or limit it.
func (k Kind) drives() bool { return k == BySignal || k == ByWindow || k == ByOverride }

// alwaysExplained reports whether a rule of this kind has a step even when it leaves the count alone.
// Someone wrote such a rule, and will look for it.
func (k Kind) alwaysExplained() bool { return k.drives() || k == ByBudget }
