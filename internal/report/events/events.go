// Package events writes changes as Kubernetes Events on the ScaledObject, so that kubectl describe says why.
//
// The Events are also how replicas of headroom agree on which one notifies people. Each has a name that every replica works
// out alike, and the API server lets only one of them create it, or change it from a given version.
package events

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/headroom/headroom/internal/kube"
	"github.com/headroom/headroom/internal/report/changes"
)

const component = "headroom"

// Ledger is a [changes.Ledger] made of Events. A scaling has an Event of its own. A problem has one for each
// object, which is a Warning while the problem lasts and Normal after it.
type Ledger struct {
	client   *rest.RESTClient
	instance string // this process
}

// NewLedger returns a Ledger with a client of its own, so that a burst of Events delays no watch.
func NewLedger(config *rest.Config) (*Ledger, error) {
	config = rest.CopyConfig(config)
	config.UserAgent, config.QPS, config.Burst = component, 100, 200
	client, err := kube.CoreClient(config)
	host, _ := os.Hostname() // only for people to read
	return &Ledger{client: client, instance: host + "-" + rand.Text()[:8]}, err
}

// Claim writes an item's Event, unless another replica has.
func (l *Ledger) Claim(ctx context.Context, item changes.Item) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	won, err := l.claim(ctx, item)
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsNotFound(err) {
		return false, fmt.Errorf("%w: %w; headroom's role needs create, get, list and update on events", changes.ErrRefused, err)
	}
	return won, err
}

func (l *Ledger) claim(ctx context.Context, item changes.Item) (bool, error) {
	next := l.eventOf(item)
	err := l.client.Post().Namespace(next.Namespace).Resource("events").Body(next).Do(ctx).Error()
	if !apierrors.IsAlreadyExists(err) {
		return err == nil, err
	}
	last := new(corev1.Event)
	if err := l.client.Get().Namespace(next.Namespace).Resource("events").Name(next.Name).Do(ctx).Into(last); err != nil {
		return false, err
	}
	switch {
	case last.Reason == next.Reason && !item.Repeat:
		// It is ours if an earlier try got through, and only its answer was lost.
		return last.ReportingInstance == l.instance && last.LastTimestamp.Unix() == item.Time.Unix(), nil
	case last.Reason == next.Reason:
		next.FirstTimestamp, next.Count = last.FirstTimestamp, last.Count+1
	}
	next.UID, next.ResourceVersion = last.UID, last.ResourceVersion // a conflict is an error, and the next try looks again
	err = l.client.Put().Namespace(next.Namespace).Resource("events").Name(next.Name).Body(next).Do(ctx).Error()
	return err == nil, err
}

// OpenProblems lists the problems whose Events are Warnings.
func (l *Ledger) OpenProblems(ctx context.Context) ([]changes.OpenProblem, error) {
	var recalled []changes.OpenProblem
	for options := (metav1.ListOptions{FieldSelector: "source=" + component + ",type=" + corev1.EventTypeWarning, Limit: 500}); ; {
		var page corev1.EventList
		if err := l.client.Get().Resource("events").SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Timeout(time.Minute).Do(ctx).Into(&page); err != nil {
			return nil, err
		}
		for i := range page.Items {
			if r, ok := recollect(&page.Items[i]); ok {
				recalled = append(recalled, r)
			}
		}
		if options.Continue = page.Continue; page.Continue == "" {
			return recalled, nil
		}
	}
}
