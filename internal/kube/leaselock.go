package kube

import (
	"cmp"
	"context"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// observedLock tells a Lease what each of client-go's requests shows. Those come one at a time.
type observedLock struct {
	resourcelock.Interface
	lease   *Lease
	address string

	view         view
	seen         string // the record that was last read
	worked       bool   // the election has been seen to work
	failing      bool   // the latest request got no answer
	cannotRead   error
	cannotWrite  error
	refusedSince time.Time
}

func (o *observedLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	if o.view.disabled {
		select {
		case <-ctx.Done():
		case <-time.After(refusedPause):
		}
	}
	record, raw, err := o.Interface.Get(ctx)
	switch {
	case apierrors.IsForbidden(err):
		o.cannotRead = err
	case apierrors.IsNotFound(err):
		o.cannotRead = nil
	case err == nil:
		o.cannotRead = nil
		if string(raw) != o.seen { // someone writes it, and replicas have the same rights
			o.seen, o.cannotWrite, o.worked = string(raw), nil, o.worked || o.seen != ""
		}
		o.sawHolder(record.HolderIdentity)
	}
	o.finish(ctx, err)
	return record, raw, err
}

func (o *observedLock) sawHolder(identity string) {
	if identity == o.Identity() {
		return
	}
	o.view.renewed, o.view.leader = time.Time{}, ""
	if _, address, _ := strings.Cut(identity, "@"); address != o.address { // ours is there if we led before a restart
		o.view.leader = address
	}
}

func (o *observedLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	sent := time.Now()
	err := o.Interface.Create(ctx, record)
	if apierrors.IsNotFound(err) { // the namespace
		o.cannotWrite = err
	}
	return o.wrote(ctx, sent, err)
}

func (o *observedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	sent := time.Now()
	return o.wrote(ctx, sent, o.Interface.Update(ctx, record))
}

func (o *observedLock) wrote(ctx context.Context, sent time.Time, err error) error {
	switch {
	case apierrors.IsForbidden(err):
		o.cannotWrite = err
	case err == nil:
		if !o.view.holds() {
			o.view.term++
		}
		o.view.renewed, o.view.leader = sent, ""
		o.cannotRead, o.cannotWrite, o.worked = nil, nil, true
	}
	o.finish(ctx, err)
	return err
}

// finish notes whether a request was answered and whether headroom has the rights, and publishes the view.
func (o *observedLock) finish(ctx context.Context, err error) {
	log := o.lease.log
	switch {
	case err == nil || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err):
		if o.failing {
			log.Info("the Lease can be reached again")
		}
		o.view.answered, o.failing = time.Now(), false
	case !o.failing && ctx.Err() == nil:
		log.Warn("cannot reach the Lease; with no leader, nothing scales down for signals", "error", err)
		o.failing = true
	}

	refusal := cmp.Or(o.cannotRead, o.cannotWrite)
	if refusal == nil {
		o.refusedSince = time.Time{}
	} else if o.refusedSince.IsZero() {
		o.refusedSince = time.Now()
	}
	disabled := refusal != nil && (!o.worked || time.Since(o.refusedSince) > refusalGrace)
	switch {
	case disabled && !o.view.disabled:
		log.Warn("running with no leader election: each replica decides alone, and history is lost at a failover; "+
			"check that --state-namespace exists, and give headroom get, create and update on this Lease", "error", refusal)
	case !disabled && o.view.disabled:
		log.Info("the Lease can be used now, so the leader election is on")
	}
	o.view.disabled = disabled
	o.publish()
}

func (o *observedLock) publish() { o.lease.view.Store(new(o.view)) }

// release lets another replica lead without waiting for the Lease to expire. client-go's ReleaseOnCancel also acts
// when a renewal fails, and by its last view of the holder, so it could release the Lease of a successor.
func (o *observedLock) release(ctx context.Context) {
	if o.view.renewed.IsZero() {
		return
	}
	o.view.renewed = time.Time{}
	o.publish()
	record, _, err := o.Interface.Get(ctx)
	if err == nil && record.HolderIdentity == o.Identity() {
		record.HolderIdentity = ""
		err = o.Interface.Update(ctx, *record)
	}
	if err != nil {
		o.lease.log.Warn("cannot release the Lease, so the next leader must wait for it to expire", "error", err)
	}
}

// timedLock gives up on a request in time for another try before the renew deadline.
type timedLock struct{ resourcelock.Interface }

func (t timedLock) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	return t.Interface.Get(ctx)
}

func (t timedLock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	return t.Interface.Create(ctx, record)
}

func (t timedLock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	return t.Interface.Update(ctx, record)
}
