package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/policy"
)

// Apply adds or replaces a ScaledObject.
func (e *Engine) Apply(o *manifest.ScaledObject) {
	e.editing.Lock()
	defer e.editing.Unlock()
	key := keyOf(o)
	switch old := e.registry.get(key); {
	case !slices.ContainsFunc(o.Spec.Triggers, func(t manifest.TriggerSpec) bool { return t.External() }):
		e.replace(key, nil)
	case old == nil || !reflect.DeepEqual(old.ScaledObject, o):
		e.replace(key, e.build(o, o.CompileServed(&e.Config().Platform, e.addresses)))
	}
}

// Adopt adds an object that is known only from a call, whose one trigger is headroom's whatever it looks like.
// It may have others. One that is past a limit is not kept.
func (e *Engine) Adopt(o *manifest.ScaledObject) *Trigger {
	e.editing.Lock()
	defer e.editing.Unlock()
	if t := e.registry.get(keyOf(o)).find(o.Spec.Triggers[0].Metadata); t != nil {
		return t
	}
	compiled := o.CompileTrigger(&e.Config().Platform, 0)
	compiled.OtherTriggers = true
	built := e.build(o, []*manifest.Trigger{compiled})
	built.triggers[0].calledAt.Store(e.now().UnixNano())
	if !built.refused {
		e.replace(keyOf(o), built)
	}
	return built.triggers[0]
}

// learnAddress takes the triggers that have only KEDA's keys and this address for headroom's own.
func (e *Engine) learnAddress(address string) {
	e.editing.Lock()
	defer e.editing.Unlock()
	if e.addresses[address] {
		return
	}
	e.addresses[address] = true
	for _, o := range e.registry.all() {
		if slices.ContainsFunc(o.Spec.Triggers, func(t manifest.TriggerSpec) bool { return t.HasKEDAKeys() && t.Address() == address }) {
			e.replace(keyOf(o.ScaledObject), e.build(o.ScaledObject, o.CompileServed(&e.Config().Platform, e.addresses)))
		}
	}
}

// Remove forgets a ScaledObject.
func (e *Engine) Remove(namespace, name string) {
	e.editing.Lock()
	defer e.editing.Unlock()
	e.replace(objectKey{namespace, name}, nil)
}

// Reload puts a new config and its sources in force, unless that would break a trigger that works now.
func (e *Engine) Reload(c *config.Config, sources source.Set) error {
	e.editing.Lock()
	defer e.editing.Unlock()
	compiled := map[*object][]*manifest.Trigger{}
	var broken []string
	for _, o := range e.registry.all() {
		compiled[o] = o.CompileServed(&c.Platform, e.addresses)
		for i, t := range compiled[o] {
			switch before := o.triggers[i]; {
			case before.Err != nil || before.Rejected != nil:
			case t.Err != nil:
				broken = append(broken, t.Err.Error())
			case lacksSource(t.Policy, sources) && !lacksSource(before.Policy, e.Sources()):
				broken = append(broken, o.Key()+": its queries would have no source")
			}
		}
	}
	if len(broken) > 0 {
		const mostNamed = 10
		slices.Sort(broken)
		return fmt.Errorf("it would break %d of the live triggers; change them first:\n%s", len(broken), strings.Join(broken[:min(len(broken), mostNamed)], "\n"))
	}
	old := e.setup.Swap(&setup{c, sources})
	for o, triggers := range compiled {
		e.replace(keyOf(o.ScaledObject), e.build(o.ScaledObject, triggers))
	}
	for _, replaced := range old.sources {
		replaced.Close()
	}
	return nil
}

func lacksSource(p *policy.Policy, sources source.Set) bool {
	return slices.ContainsFunc(p.Inputs, func(in *policy.Input) bool { return in.Query != nil && sources[in.Query.Source] == nil })
}

// build gives an object's triggers their feeds, and what its last version's triggers or a former leader remember.
func (e *Engine) build(o *manifest.ScaledObject, compiled []*manifest.Trigger) *object {
	namespace := o.Metadata.Namespace
	old, built := e.registry.get(keyOf(o)), &object{ScaledObject: o}
	built.refused = (old == nil || old.refused) && e.registry.full(namespace)
	for _, c := range compiled {
		built.triggers = append(built.triggers, &Trigger{Trigger: c, state: new(state), id: identify(c)})
	}
	predecessors := built.predecessors(old)
	for i, before := range predecessors {
		if t := built.triggers[i]; before != nil {
			t.state = before.state
			t.offer(before.id, before.valid)
		}
	}
	e.inherit(built)
	for i, t := range built.triggers {
		switch t.runs = t.Policy; {
		case built.refused:
			t.runs, t.Policy = nil, nil
			t.Err = o.Fault(message.New("object.tooManyObjects", maxObjects, maxNamespaceObjects))
		case t.Err != nil:
			e.recover(t, predecessors[i])
		default:
			t.valid = &validPolicy{o.Metadata.Generation, t.Spec().Metadata}
		}
		if t.runs != nil {
			t.inputs = e.feeds.Subscribe(namespace, t.runs.Inputs)
		}
	}
	return built
}

// predecessors returns, for each trigger, the one of the object's last version that it continues, or nil.
func (o *object) predecessors(old *object) []*Trigger {
	found := make([]*Trigger, len(o.triggers))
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

// replace swaps an object for its next version, or for nil. The caller holds e.editing.
func (e *Engine) replace(key objectKey, next *object) {
	if old := e.registry.swap(key, next); old != nil {
		for _, t := range old.triggers {
			e.feeds.Unsubscribe(t.inputs)
			t.notify()
		}
	}
}
