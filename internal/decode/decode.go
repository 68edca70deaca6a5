// Package decode turns a trigger's metadata into a policy, and reads the parts of the platform's
// config that policies refer to. It reports every fault at once, and enforces what a tenant may use.
package decode

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/headroom/headroom/internal/phrase"
	"github.com/headroom/headroom/internal/strict"
	"github.com/headroom/headroom/pkg/policy"
)

// Limits on one policy.
const (
	maxPolicyBytes  = 64 << 10
	maxPolicyValues = 10_000
	MaxSignals      = 32
	MaxWindows      = 128
	maxBudgets      = 16
	maxClasses      = 16
	maxExcept       = 400
	maxQueryBytes   = 16 << 10 // VictoriaMetrics's own limit
	maxFilledBytes  = 4 << 10  // that the placeholders of one label stand for
)

// Owner is the ScaledObject that a trigger stands in.
type Owner struct {
	Namespace, Name string
	Target          string
	Labels          map[string]string
}

func (o Owner) String() string { return o.Namespace + "/" + o.Name }

// Error is everything that is wrong with a trigger.
type Error struct {
	Owner    Owner
	Problems strict.Problems
	// Partial is as much as could be read: enough to tell a shadow trigger, and often what the
	// object's pods cost a shared budget. It must never decide a count.
	Partial *policy.Policy
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = e.Owner.String() + ": " + p.String()
	}
	return strings.Join(lines, "\n")
}

// Salvage returns the Partial of err, if it has one.
func Salvage(err error) *policy.Policy {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Partial
	}
	return nil
}

type decoder struct {
	platform *Platform
	owner    *Owner // nil while reading the platform's own text, which may use any source
	policy   *policy.Policy
	problems *strict.Problems
	open     map[*Source]bool // to the owner, for each source checked so far
}

// Trigger decodes a trigger's metadata. Its error is an *Error.
func (p *Platform) Trigger(owner Owner, metadata map[string]string) (*policy.Policy, error) {
	d := &decoder{platform: p, owner: &owner, policy: &policy.Policy{}, problems: new(strict.Problems), open: map[*Source]bool{}}
	d.metadata(metadata)
	if len(*d.problems) > 0 {
		d.policy.Shadow = d.policy.Shadow || p.meantAsShadow(metadata)
		return nil, &Error{Owner: owner, Problems: *d.problems, Partial: d.policy}
	}
	d.policy.Signals = slices.Clone(d.policy.Signals) // without the spare room, which a fleet would keep thousands of times
	return d.policy, nil
}

func (d *decoder) metadata(metadata map[string]string) {
	m := d.problems.Root(mapping(metadata), "").Map()
	defer m.Done()
	for _, connectionKey := range connectionKeys {
		m.Get(connectionKey)
	}
	d.policy.Shadow = m.Get("shadow").Bool()
	d.refuseSourceKeys(m)

	if m.Get("policy").Present() || m.Get("profile").Present() {
		for _, key := range slices.Concat(prometheusKeys, cronKeys) {
			if m.Get(key).Present() {
				m.Get(key).Fail("cannot stand beside policy or profile; move it into the policy")
			}
		}
		d.document(m.Get("policy"), metadata["policy"], m.Get("profile"))
		return
	}
	d.kedaKeys(m)
}

// mapping presents metadata as YAML, so that it gets the same checks and messages as a policy.
func mapping(metadata map[string]string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		node.Content = append(node.Content, scalar(key), scalar(metadata[key]))
	}
	return node
}

// document reads the policy's text over its profile, which either the policy or the metadata names.
func (d *decoder) document(key strict.Node, text string, profile strict.Node) {
	if len(text) > maxPolicyBytes {
		key.Fail("is %v bytes and the limit is %v; move what is common into a profile", len(text), maxPolicyBytes)
		return
	}
	doc, err := strict.Parse(text, maxPolicyValues)
	if err != nil {
		key.Fail("%v", err)
		return
	}
	root := d.problems.Root(doc, "")
	if root.Present() && !root.IsMap() {
		key.Fail("must be a map with signals or windows; write it under \"policy: |\"")
		return
	}
	if own := new(strict.Problems).Root(doc, "").Map().Get("profile"); own.Present() {
		if profile.Present() {
			profile.Fail("is given both beside the policy and in it; keep one")
		}
		profile = d.problems.Root(own.YAML(), "profile")
	}
	if name, ok := profile.Text(); ok {
		base, known := lookUp(profile, "profile", d.platform.profiles)
		if !known {
			return // everything that the profile would have supplied would be reported missing
		}
		root = root.Over(d.problems.Root(base, phrase.Sprintf("(profile %v)", name)))
	}
	m := root.Map()
	m.Get("profile")
	d.body(m)
}

func (d *decoder) body(m *strict.Map) {
	defer m.Done()
	p := d.policy
	if startup, ok := m.Get("startup").Duration(); ok {
		p.Startup = &startup
	}
	p.Warmup = m.Get("warmup").DurationOr(0)
	p.ScaleUpFor = damping(m.Get("scaleUp"))
	p.ScaleDownFor = damping(m.Get("scaleDown"))
	p.Shadow = m.Get("shadow").Bool() || p.Shadow

	sound := d.problems.Watch()
	m.Get("signals").Named(MaxSignals, d.signal)
	zone := Location(m.Get("timezone"), d.platform.Location)
	p.Location = cmp.Or(zone, time.UTC)
	m.Get("windows").Named(MaxWindows, func(name string, w *strict.Map) { d.window(name, w, zone) })
	readable := sound()
	m.Get("budgets").Named(maxBudgets, d.budget)

	isGuard := func(s policy.Signal) bool { return s.Kind == policy.Level && s.Below == nil }
	switch {
	case !readable:
	case len(p.Signals)+len(p.Windows) == 0:
		m.Lack("the policy asks for nothing; give it a signal or a window")
	case len(p.Signals) > 0 && !slices.ContainsFunc(p.Signals, func(s policy.Signal) bool { return !isGuard(s) }):
		m.Get("signals").Lack("every signal is a guard, which asks for nothing in calm times; give one a below, or add a signal of another kind")
	}
}
