package scaler

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/decode"
	"github.com/headroom/headroom/internal/manifest"
	"github.com/headroom/headroom/internal/phrase"
	"github.com/headroom/headroom/pkg/policy"
)

// Limits on the objects that headroom decides for. One past them gets an error, and costs no queries.
const (
	maxObjects          = 100_000
	maxNamespaceObjects = 20_000
)

type objectKey struct{ namespace, name string }

func keyOf(o *manifest.ScaledObject) objectKey {
	return objectKey{o.Metadata.Namespace, o.Metadata.Name}
}

// object is a ScaledObject with an external trigger. An edit makes a new one.
type object struct {
	*manifest.ScaledObject
	triggers []*trigger
	refused  bool // it is past a limit
}

// trigger is a compiled trigger, with the feeds that it reads.
type trigger struct {
	*manifest.Trigger
	*state
	id triggerID
	// runs is the policy to decide with: the trigger's own or, if that is broken, one that says what its
	// pods hold of shared budgets. It is nil if there is neither.
	runs   *policy.Policy
	inputs []inputFeeds // one for each of its Inputs
	latest atomic.Pointer[evaluation]
}

// Apply adds or replaces a ScaledObject.
func (s *Scaler) Apply(o *manifest.ScaledObject) {
	s.changing.Lock()
	defer s.changing.Unlock()
	key := keyOf(o)
	switch old := s.objects[key]; {
	case !slices.ContainsFunc(o.Spec.Triggers, func(t manifest.TriggerSpec) bool { return t.External() }):
		s.replace(key, nil)
	case old == nil || !reflect.DeepEqual(old.ScaledObject, o):
		s.replace(key, s.build(o, o.CompileServed(&s.Config().Platform, s.addresses)))
	}
}

// learnAddress takes the triggers that have only KEDA's keys and this address for headroom's own.
func (s *Scaler) learnAddress(address string) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.addresses[address] {
		return
	}
	s.addresses[address] = true
	for _, o := range s.allObjects() {
		if slices.ContainsFunc(o.Spec.Triggers, func(t manifest.TriggerSpec) bool { return t.HasKEDAKeys() && t.Address() == address }) {
			s.replace(keyOf(o.ScaledObject), s.build(o.ScaledObject, o.CompileServed(&s.Config().Platform, s.addresses)))
		}
	}
}

// Remove forgets a ScaledObject.
func (s *Scaler) Remove(namespace, name string) {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.replace(objectKey{namespace, name}, nil)
}

// Reconfigure puts a new config in force, unless it would break a trigger that works now.
func (s *Scaler) Reconfigure(c *config.Config) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	compiled := make(map[objectKey][]*manifest.Trigger, len(s.objects))
	var broken []string
	for key, o := range s.objects {
		compiled[key] = o.CompileServed(&c.Platform, s.addresses)
		for i, t := range compiled[key] {
			switch before := o.triggers[i]; {
			case before.Err != nil:
			case t.Err != nil:
				broken = append(broken, t.Err.Error())
			case lacksSource(t.Policy) && !lacksSource(before.Policy):
				broken = append(broken, o.Key()+": its queries would have no source")
			}
		}
	}
	if len(broken) > 0 {
		const mostNamed = 10
		slices.Sort(broken)
		return fmt.Errorf("it would break %d of the live triggers; change them first:\n%s", len(broken), strings.Join(broken[:min(len(broken), mostNamed)], "\n"))
	}
	old := s.config.Swap(c)
	for key, triggers := range compiled {
		s.replace(key, s.build(s.objects[key].ScaledObject, triggers))
	}
	for _, client := range old.Sources {
		client.HTTP.CloseIdleConnections()
	}
	return nil
}

func lacksSource(p *policy.Policy) bool {
	return slices.ContainsFunc(p.Inputs, func(in *policy.Input) bool { return in.Query != nil && in.Query.Source == "" })
}

// build gives an object's triggers their feeds, and what its last version's triggers remember.
func (s *Scaler) build(o *manifest.ScaledObject, compiled []*manifest.Trigger) *object {
	namespace := o.Metadata.Namespace
	old, built := s.objects[objectKey{namespace, o.Metadata.Name}], &object{ScaledObject: o}
	built.refused = (old == nil || old.refused) && (len(s.objects) >= maxObjects || s.tenants[namespace] >= maxNamespaceObjects)
	for _, c := range compiled {
		built.triggers = append(built.triggers, &trigger{Trigger: c, state: new(state), id: identify(c), runs: c.Policy})
	}
	for i, before := range built.predecessors(old) {
		t, c := built.triggers[i], compiled[i]
		if before != nil {
			t.state = before.state
		}
		switch {
		case built.refused:
			t.runs, c.Policy = nil, nil
			c.Err = errors.New(phrase.Sprintf("%v: headroom takes at most %v objects, and %v in a namespace; remove some and apply this one again",
				o.Key(), maxObjects, maxNamespaceObjects))
		case c.Err != nil:
			t.runs = holdings(c, before)
			if before == nil || before.Err == nil || before.Err.Error() != c.Err.Error() {
				s.log.Warn("bad policy", "error", c.Err)
			}
		}
		if t.runs != nil {
			t.inputs = s.feeds.subscribe(namespace, t.runs.Inputs)
		}
	}
	s.inherit(built)
	return built
}

// predecessors returns, for each trigger, the one of the object's last version that it continues, or nil.
func (o *object) predecessors(old *object) []*trigger {
	found := make([]*trigger, len(o.triggers))
	if old == nil || len(old.triggers) == 0 || old.Metadata.UID != o.Metadata.UID || old.Target() != o.Target() {
		return found
	}
	for i, j := range pair(old.ids(), o.ids()) {
		if j >= 0 {
			found[i] = old.triggers[j]
			continue
		}
		sibling := old.triggers[0]
		sibling.mu.Lock()
		o.triggers[i].startup = sibling.startup // which is the target's, whatever the trigger
		sibling.mu.Unlock()
	}
	return found
}

// holdings returns the policy that best says what a broken trigger's pods still cost shared budgets.
func holdings(broken *manifest.Trigger, before *trigger) *policy.Policy {
	candidates := []*policy.Policy{broken.Policy, nil, decode.Salvage(broken.Err)}
	if before != nil {
		candidates[1] = before.runs
	}
	for _, p := range candidates {
		if p != nil && p.Shares() {
			return p
		}
	}
	return nil
}

// replace swaps an object for its next version, or for nil. The caller holds s.changing.
func (s *Scaler) replace(key objectKey, next *object) {
	s.mu.Lock()
	old := s.objects[key]
	if old != nil {
		delete(s.objects, key)
		if s.tenants[key.namespace]--; s.tenants[key.namespace] == 0 {
			delete(s.tenants, key.namespace)
		}
		for _, t := range old.triggers {
			delete(s.sharing, t)
		}
	}
	if next != nil {
		s.objects[key] = next
		s.tenants[key.namespace]++
		for _, t := range next.triggers {
			if t.shares() {
				s.sharing[t] = struct{}{}
			}
		}
	}
	s.mu.Unlock()

	if old != nil {
		for _, t := range old.triggers {
			s.feeds.unsubscribe(t.inputs)
			t.notify()
		}
	}
}

func (t *trigger) shares() bool { return t.runs != nil && t.runs.Shares() }

func (s *Scaler) object(namespace, name string) *object {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.objects[objectKey{namespace, name}]
}

// triggers returns the triggers of the objects with this namespace and name. An empty one matches all.
func (s *Scaler) triggers(namespace, name string) []*trigger {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if o := s.objects[objectKey{namespace, name}]; o != nil {
		return o.triggers
	}
	var all []*trigger
	for key, o := range s.objects {
		if (namespace == "" || key.namespace == namespace) && (name == "" || key.name == name) {
			all = append(all, o.triggers...)
		}
	}
	return all
}

func (s *Scaler) allObjects() []*object {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.objects))
}

func (s *Scaler) sharingTriggers() []*trigger {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Keys(s.sharing))
}

// sameMetadata reports whether KEDA would send this for the trigger as written.
// It resolves the values of keys that end in FromEnv, and drops those that it cannot.
func sameMetadata(written, sent map[string]string) bool {
	matched := 0
	for key, value := range written {
		got, ok := sent[key]
		if (!ok || got != value) && !strings.HasSuffix(key, "FromEnv") {
			return false
		}
		if ok {
			matched++
		}
	}
	return matched == len(sent)
}

func (o *object) find(metadata map[string]string) *trigger {
	if o == nil {
		return nil
	}
	for _, t := range o.triggers {
		if sameMetadata(t.Spec().Metadata, metadata) {
			return t
		}
	}
	return nil
}

// indexOf returns the place of an external trigger in the object as written, compiled or not, or -1.
func (o *object) indexOf(metadata map[string]string) int {
	if o == nil {
		return -1
	}
	return slices.IndexFunc(o.Spec.Triggers, func(t manifest.TriggerSpec) bool { return t.External() && sameMetadata(t.Metadata, metadata) })
}
