package kube

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/pager"
)

const (
	// The API server ends each watch after five to ten minutes, and the next opens within renewTime.
	renewTime = time.Second
	// catchUpTime is allowed for loading what a longer gap has missed.
	catchUpTime = 30 * time.Second
)

// mirror is a cache of one resource that knows when it may be behind. An informer does not say:
// it retries a lost watch in silence, for up to a minute after the API server is back.
type mirror struct {
	cache.SharedIndexInformer
	gap atomic.Pointer[gap] // the latest that counts; nil if none
}

// gap is a time with no watch. It has no end while it lasts.
type gap struct{ start, end time.Time }

func newMirror[T runtime.Object](source *cache.ListWatch, example T, slim func(T) identified) *mirror {
	m := new(mirror)
	m.SharedIndexInformer = cache.NewSharedIndexInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, err := listSlim(ctx, source, slim)
			if err == nil && !m.HasSynced() { // a streaming list that was refused has missed nothing, however long this one took
				m.gap.Store(&gap{start: time.Now()})
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			w, err := source.WatchWithContext(ctx, o)
			if err != nil {
				return nil, err
			}
			m.opened()
			return &followed{w, m}, nil
		},
	}, example, 0, cache.Indexers{})
	_ = m.SetTransform(func(obj any) (any, error) { // fails only once the informer runs
		if whole, ok := obj.(T); ok {
			return slim(whole), nil
		}
		return obj, nil
	})
	return m
}

// listSlim cuts each page down before it asks for the next. Where the API server cannot stream a list, an
// informer would take all of it in one reply, which for 10,000 workloads is 200 MB until it has been read.
func listSlim[T runtime.Object](ctx context.Context, source *cache.ListWatch, slim func(T) identified) (runtime.Object, error) {
	all, _, err := pager.New(func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
		whole, err := source.ListWithContext(ctx, o)
		if err != nil {
			return nil, err
		}
		place := whole.(metav1.ListInterface)
		page := &internalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: place.GetResourceVersion(), Continue: place.GetContinue()}}
		return page, meta.EachListItem(whole, func(item runtime.Object) error {
			page.Items = append(page.Items, slim(item.(T)))
			return nil
		})
	}).List(ctx, metav1.ListOptions{})
	return all, err
}

func (m *mirror) stale() bool {
	g := m.gap.Load()
	return g != nil && time.Since(g.start) > renewTime && (g.end.IsZero() || time.Since(g.end) < catchUpTime)
}

func (m *mirror) opened() {
	if m.stale() {
		m.gap.Store(&gap{m.gap.Load().start, time.Now()})
	} else {
		m.gap.Store(nil)
	}
}

func (m *mirror) closed() {
	if m.stale() {
		m.gap.Store(&gap{start: m.gap.Load().start})
	} else {
		m.gap.Store(&gap{start: time.Now()})
	}
}

// followed is a watch that tells its mirror when the informer is done with it.
type followed struct {
	watch.Interface
	mirror *mirror
}

func (f *followed) Stop() {
	f.mirror.closed()
	f.Interface.Stop()
}
