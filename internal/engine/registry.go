package engine

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/headroom/headroom/internal/config/manifest"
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
	triggers []*Trigger
	refused  bool // it is past a limit
}

// registry is the objects that are known.
type registry struct {
	mu      sync.RWMutex
	objects map[objectKey]*object
	counts  map[string]int        // of the objects in each namespace
	sharing map[*Trigger]struct{} // the triggers that have a part in shared budgets
	version atomic.Uint64         // of sharing
}

func (r *registry) init() {
	r.objects = map[objectKey]*object{}
	r.counts = map[string]int{}
	r.sharing = map[*Trigger]struct{}{}
}

// swap replaces an object with its next version, or with nil, and returns the old one.
func (r *registry) swap(key objectKey, next *object) (old *object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	old = r.objects[key]
	if old != nil {
		r.remove(key, old)
	}
	if next != nil {
		r.add(key, next)
	}
	return old
}

func (r *registry) add(key objectKey, o *object) {
	r.objects[key] = o
	r.counts[key.namespace]++
	for _, t := range o.triggers {
		if t.shares() {
			r.sharing[t] = struct{}{}
			r.version.Add(1)
		}
	}
}

func (r *registry) remove(key objectKey, o *object) {
	delete(r.objects, key)
	r.counts[key.namespace]--
	if r.counts[key.namespace] == 0 {
		delete(r.counts, key.namespace)
	}
	for _, t := range o.triggers {
		if t.shares() {
			delete(r.sharing, t)
			r.version.Add(1)
		}
	}
}

func (r *registry) get(key objectKey) *object {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.objects[key]
}

// full reports whether a namespace may have no more objects.
func (r *registry) full(namespace string) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(r.objects) >= maxObjects || r.counts[namespace] >= maxNamespaceObjects
}

// triggers returns the triggers of the objects with this namespace and name. An empty one matches all.
func (r *registry) triggers(namespace, name string) []*Trigger {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if o, ok := r.objects[objectKey{namespace, name}]; ok {
		return o.triggers
	}
	var all []*Trigger
	for key, o := range r.objects {
		if (namespace == "" || key.namespace == namespace) && (name == "" || key.name == name) {
			all = append(all, o.triggers...)
		}
	}
	return all
}

func (r *registry) all() []*object {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Values(r.objects))
}

func (r *registry) sharingTriggers() (_ []*Trigger, version uint64) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return slices.Collect(maps.Keys(r.sharing)), r.version.Load()
}
