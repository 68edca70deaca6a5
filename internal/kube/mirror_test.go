package kube

import (
	"context"
	"fmt"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

func TestAMirrorIsStaleFromALostWatchUntilItHasCaughtUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		watches := make(chan *watch.FakeWatcher, 1)
		m := newMirror(&cache.ListWatch{WatchFuncWithContext: func(context.Context, metav1.ListOptions) (watch.Interface, error) {
			if down.Load() {
				return nil, fmt.Errorf("dial: %w", syscall.ECONNREFUSED)
			}
			w := watch.NewFakeWithChanSize(1, false)
			w.Action(watch.Bookmark, &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
				ResourceVersion: "1", Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"},
			}})
			watches <- w
			return w, nil
		}}, &corev1.Pod{}, slimPod)
		go m.RunWithContext(t.Context())
		after := func(d time.Duration, when string, want bool) {
			t.Helper()
			time.Sleep(d)
			if m.stale() != want {
				t.Errorf("%s, stale is %v", when, !want)
			}
		}

		after(time.Minute, "with the watch open", false)
		(<-watches).Stop()
		after(2*renewTime, "after a routine renewal", false)

		down.Store(true)
		(<-watches).Stop()
		after(2*renewTime, "with the API server down", true)
		after(time.Hour, "an hour later", true)

		down.Store(false)
		<-watches
		after(catchUpTime/2, "soon after its return", true)
		after(catchUpTime, "once it has caught up", false)
	})
}

func TestAListIsCutDownPageByPage(t *testing.T) {
	pages := map[string]*corev1.PodList{
		"":     {ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "more"}, Items: []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "a"}}}},
		"more": {ListMeta: metav1.ListMeta{ResourceVersion: "7"}, Items: []corev1.Pod{{ObjectMeta: metav1.ObjectMeta{Name: "b"}}}},
	}
	all, err := listSlim(t.Context(), &cache.ListWatch{ListWithContextFunc: func(_ context.Context, o metav1.ListOptions) (runtime.Object, error) {
		if o.Limit == 0 || o.ResourceVersion != "" {
			return nil, fmt.Errorf("the API server would answer %+v in one piece", o)
		}
		return pages[o.Continue], nil
	}}, slimPod)
	if err != nil {
		t.Fatal(err)
	}
	if list := all.(*internalversion.List); list.ResourceVersion != "7" || len(list.Items) != 2 || list.Items[1].(*Pod).Name != "b" {
		t.Errorf("got %+v", list)
	}
}

func TestASlowFirstListAfterARefusedStreamIsNotStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := newMirror(&cache.ListWatch{
			ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
				time.Sleep(5 * renewTime)
				return &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "1"}}, nil
			},
			WatchFuncWithContext: func(_ context.Context, o metav1.ListOptions) (watch.Interface, error) {
				w := watch.NewFakeWithChanSize(1, false)
				if o.SendInitialEvents != nil {
					w.Error(&metav1.Status{Status: metav1.StatusFailure, Code: 500, Message: "the storage cannot stream a list"})
				}
				return w, nil
			},
		}, &corev1.Pod{}, slimPod)
		go m.RunWithContext(t.Context())
		if time.Sleep(10 * renewTime); !m.HasSynced() || m.stale() {
			t.Errorf("synced is %v, and stale %v", m.HasSynced(), m.stale())
		}
	})
}
