package kube

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/text/message"
)

var (
	apps         = schema.GroupVersion{Group: "apps", Version: "v1"}
	builtInPaths = scalePaths{".spec.replicas", ".status.replicas"}
)

// retryKind is how often a kind that is not there is looked for again, while some object names it.
const retryKind = 5 * time.Second

// kinds watches each kind of target from the time that an object first names it.
type kinds struct {
	watcher                   *Watcher
	deployments, statefulSets *mirror
	wanted                    chan manifest.TargetRef

	mu    sync.RWMutex
	known map[manifest.TargetRef]kind // by API version and kind
}

type kind struct {
	informer *mirror
	err      error     // why it is not watched yet
	asked    time.Time // when it was last queued
}

func (k *kinds) init(w *Watcher) {
	k.watcher, k.wanted = w, make(chan manifest.TargetRef, 64)
	k.deployments = w.watch(apps.WithResource("deployments"), builtInPaths.slimTarget)
	k.statefulSets = w.watch(apps.WithResource("statefulsets"), builtInPaths.slimTarget)
	k.known = map[manifest.TargetRef]kind{
		{APIVersion: "apps/v1", Kind: "Deployment"}:  {informer: k.deployments},
		{APIVersion: "apps/v1", Kind: "StatefulSet"}: {informer: k.statefulSets},
	}
}

// find returns the cache of a target's kind. If there is none yet, it asks for one and does not wait.
func (k *kinds) find(ref manifest.TargetRef) (*mirror, error) {
	ref.Name = ""
	k.mu.RLock()
	found := k.known[ref]
	k.mu.RUnlock()

	switch {
	case found.informer != nil && found.informer.HasSynced():
		return found.informer, nil
	case found.informer == nil && time.Since(found.asked) > retryKind:
		select {
		case k.wanted <- ref:
			k.update(ref, func(entry *kind) { entry.asked = time.Now() })
		default:
		}
	}
	if found.err == nil {
		return nil, message.NewError("target.loading", ref.Kind)
	}
	return nil, message.NewError("target.cannotWatch",
		ref.APIVersion, ref.Kind, found.err)
}

func (k *kinds) update(ref manifest.TargetRef, change func(*kind)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	entry := k.known[ref]
	change(&entry)
	k.known[ref] = entry
}

// settled reports whether every kind named so far is loaded, or has failed.
func (k *kinds) settled() bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	for _, entry := range k.known {
		if entry.err == nil && (entry.informer == nil || !entry.informer.HasSynced()) {
			return false
		}
	}
	return true
}

func (k *kinds) run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	start := func(ref manifest.TargetRef, i *mirror) {
		_ = i.SetWatchErrorHandlerWithContext(func(ctx context.Context, r *cache.Reflector, err error) { // fails only once it runs
			k.update(ref, func(entry *kind) { entry.err = err })
			cache.DefaultWatchErrorHandler(ctx, r, err)
		})
		k.watcher.followScalings(ref, i)
		k.update(ref, func(entry *kind) { entry.informer, entry.err = i, nil })
		running.Go(func() { i.RunWithContext(ctx) })
	}
	start(manifest.TargetRef{APIVersion: "apps/v1", Kind: "Deployment"}, k.deployments)
	start(manifest.TargetRef{APIVersion: "apps/v1", Kind: "StatefulSet"}, k.statefulSets)

	started := map[manifest.TargetRef]bool{}
	for {
		select {
		case <-ctx.Done():
			return
		case ref := <-k.wanted:
			if started[ref] {
				continue
			}
			resource, paths, err := k.discover(ctx, ref)
			if err != nil {
				k.update(ref, func(entry *kind) { entry.err = err })
				continue
			}
			started[ref] = true
			start(ref, k.watcher.watch(resource, paths.slimTarget))
		}
	}
}

// discover finds a kind's resource, and where its /scale reads the counts from.
func (k *kinds) discover(ctx context.Context, ref manifest.TargetRef) (resource schema.GroupVersionResource, paths scalePaths, err error) {
	version, err := schema.ParseGroupVersion(ref.APIVersion)
	if err != nil {
		return resource, paths, err
	}
	resource, scalable, err := ResourceOf(ctx, k.watcher.core, version.WithKind(ref.Kind))
	if err != nil {
		return resource, paths, err
	}
	if !scalable {
		return resource, paths, message.NewError("target.noScale")
	}
	if !strings.Contains(version.Group, ".") {
		return resource, builtInPaths, nil
	}
	paths, err = k.customPaths(ctx, resource)
	return resource, paths, err
}

// ResourceOf asks the API server for a kind's resource, and whether that has /scale.
func ResourceOf(ctx context.Context, client rest.Interface, kind schema.GroupVersionKind) (resource schema.GroupVersionResource, scalable bool, _ error) {
	root := "/apis"
	if kind.Group == "" {
		root = "/api"
	}
	var list metav1.APIResourceList
	if err := getJSON(ctx, client, &list, root, kind.Group, kind.Version); err != nil {
		return resource, false, err
	}
	i := slices.IndexFunc(list.APIResources, func(r metav1.APIResource) bool {
		return strings.EqualFold(r.Kind, kind.Kind) && !strings.Contains(r.Name, "/")
	})
	if i < 0 {
		return resource, false, message.NewError("target.noSuchKind")
	}
	resource = kind.GroupVersion().WithResource(list.APIResources[i].Name)
	return resource, slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == resource.Resource+"/scale" }), nil
}

func (k *kinds) customPaths(ctx context.Context, resource schema.GroupVersionResource) (scalePaths, error) {
	var crd struct {
		Spec struct {
			Versions []struct {
				Name         string
				Subresources struct{ Scale scalePaths }
			}
		}
	}
	if err := getJSON(ctx, k.watcher.core, &crd, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", resource.GroupResource().String()); err != nil {
		return scalePaths{}, err
	}
	for _, v := range crd.Spec.Versions {
		if v.Name == resource.Version {
			return v.Subresources.Scale, nil
		}
	}
	return scalePaths{}, message.NewError("target.noSuchVersion")
}

func getJSON(ctx context.Context, client rest.Interface, into any, path ...string) error {
	result := client.Get().AbsPath(path...).SetHeader("Accept", "application/json").Timeout(10 * time.Second).Do(ctx)
	body, err := result.Raw()
	if err != nil {
		return result.Error()
	}
	return json.Unmarshal(body, into)
}
