package kube

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"

	"github.com/headroom/headroom/internal/engine/leader"
)

const (
	// As in Kubernetes' own controllers: a leader steps down 5s before another may take its place.
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	// With client-go's jitter a standby looks every 1s to 2.2s, so it misses two looks before it is cut off.
	retryPeriod  = time.Second
	cutOffAfter  = 5 * time.Second
	leaseTimeout = 3 * time.Second
	// An API server that is starting refuses requests until it has read the RBAC rules. That must not
	// turn one leader into three replicas that each decide alone.
	refusalGrace = 30 * time.Second
	// refusedPause keeps a replica with no rights from filling the audit log.
	refusedPause = 10 * time.Second
)

// managedBy marks the objects that headroom creates.
var managedBy = map[string]string{"app.kubernetes.io/managed-by": "headroom"}

// Lease is a [leader.Election] on a Kubernetes Lease.
type Lease struct {
	client coordination.LeasesGetter
	meta   metav1.ObjectMeta
	log    *slog.Logger
	view   atomic.Pointer[view]
}

// view is what the requests so far have shown.
type view struct {
	disabled bool
	term     int       // the latest that this replica won
	renewed  time.Time // when its latest renewal was sent; zero once the Lease is seen to be another's
	leader   string
	answered time.Time
}

// NewLease returns an election with a client of its own, so that nothing else delays a renewal. Run takes part in it.
func NewLease(config *rest.Config, namespace, name string, log *slog.Logger) (*Lease, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = "headroom"
	client, err := coordination.NewForConfig(config)
	l := &Lease{client: client, meta: metav1.ObjectMeta{Namespace: namespace, Name: name}, log: log.With("lease", namespace+"/"+name)}
	l.view.Store(new(view))
	return l, err
}

// View goes by the monotonic clock, not by client-go's callbacks: a process that was frozen answers
// its next call before any of those has run.
func (l *Lease) View() leader.View {
	v := l.view.Load()
	if v.disabled {
		return leader.View{Disabled: true}
	}
	s := leader.View{Leader: v.leader, CutOff: !v.answered.IsZero() && time.Since(v.answered) > cutOffAfter}
	if v.holds() {
		s.Term = v.term
	}
	return s
}

func (v *view) holds() bool { return !v.renewed.IsZero() && time.Since(v.renewed) < renewDeadline }

// Run campaigns for a replica that its peers reach at address, until ctx ends. Then it releases the Lease.
func (l *Lease) Run(ctx context.Context, address string) error {
	// The random part keeps two replicas that were given one address from both leading.
	host, _ := os.Hostname() // only for people to read
	identity := host + "-" + rand.Text()[:8] + "@" + address
	lock := &observedLock{
		Interface: timedLock{&resourcelock.LeaseLock{
			LeaseMeta: l.meta, Labels: managedBy, Client: l.client, LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
		}},
		lease: l, address: address, view: view{answered: time.Now()},
	}
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: lock, LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return fmt.Errorf("leader election: %w", err)
	}
	l.log.Info("joining the leader election", "address", address)
	lock.publish()
	for quiet := klog.NewContext(ctx, klog.Logger{}); ctx.Err() == nil; { // client-go would log each failed request
		elector.Run(quiet)
	}
	lock.release(context.WithoutCancel(ctx))
	return nil
}
