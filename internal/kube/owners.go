package kube

import (
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/tools/cache"

	"github.com/headroom/headroom/pkg/decide"
)

// owners says what each object owns, whatever its kind. With an informer's own indexes a target's
// pods would take a look-up in each kind and another for each pod, and a map for each owner.
type owners struct {
	mu    sync.RWMutex
	owned map[uid][]identified // by the owner's UID
}

// follow keeps up with a mirror, and returns what says when it has first done so.
func (o *owners) follow(m *mirror) cache.InformerSynced {
	handler, _ := m.AddEventHandler(cache.ResourceEventHandlerFuncs{ // fails only once the informer has stopped
		AddFunc:    func(obj any) { o.replace(nil, obj) },
		UpdateFunc: o.replace,
		DeleteFunc: func(obj any) {
			if unknown, ok := obj.(cache.DeletedFinalStateUnknown); ok {
				obj = unknown.Obj
			}
			o.replace(obj, nil)
		},
	})
	return handler.HasSynced
}

func (o *owners) replace(before, after any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if old, ok := before.(identified); ok {
		id := old.self()
		o.owned[id.owner] = slices.DeleteFunc(o.owned[id.owner], func(other identified) bool {
			if other.self().uid != id.uid {
				return false
			}
			if next, isPod := after.(*Pod); isPod && next.uid == id.uid {
				after = next.After(other.(*Pod))
			}
			return true
		})
		if len(o.owned[id.owner]) == 0 {
			delete(o.owned, id.owner)
		}
	}
	if next, ok := after.(identified); ok && next.self().owner != 0 {
		o.owned[next.self().owner] = append(o.owned[next.self().owner], next)
	}
}

// podsOf finds pods by owner, since a canary's selector may cover only the stable ones.
// A target owns them itself, or through ReplicaSets, or through the workloads that an operator made for it.
func (o *owners) podsOf(t *target, now time.Time) (pods []*Pod, rollingOut bool) {
	o.mu.RLock()
	defer o.mu.RUnlock()
	const generations = 4 // which also ends a circle of owners
	return o.appendTarget(make([]*Pod, 0, min(t.state.Running, 1000)), t, generations, now)
}

// orderOf returns how a target starts its pods, or how a StatefulSet that an operator made for it does.
func (o *owners) orderOf(t *target) decide.StartOrder {
	o.mu.RLock()
	defer o.mu.RUnlock()
	for _, child := range o.owned[t.uid] {
		workload, ok := child.(*target)
		if ok && workload.state.Order.InTurn {
			return workload.state.Order
		}
	}
	return t.state.Order
}

// appendTarget judges each workload's rollout by itself. Those of one operator may well run different revisions.
func (o *owners) appendTarget(pods []*Pod, t *target, generations int, now time.Time) (_ []*Pod, rollingOut bool) {
	first := len(pods)
	pods = o.appendOwn(pods, t.uid, generations)
	rollingOut = t.rollingOut(pods[first:], now)
	for _, child := range o.owned[t.uid] {
		if workload, ok := child.(*target); ok && generations > 1 {
			var rolling bool
			pods, rolling = o.appendTarget(pods, workload, generations-1, now)
			rollingOut = rollingOut || rolling
		}
	}
	return pods, rollingOut
}

// appendOwn appends the pods that an object owns itself or through ReplicaSets.
func (o *owners) appendOwn(pods []*Pod, owner uid, generations int) []*Pod {
	for _, child := range o.owned[owner] {
		switch child := child.(type) {
		case *Pod:
			if !child.ended {
				pods = append(pods, child)
			}
		case *identity:
			if generations > 1 {
				pods = o.appendOwn(pods, child.uid, generations-1)
			}
		}
	}
	return pods
}
