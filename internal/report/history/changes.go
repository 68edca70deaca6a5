package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"github.com/headroom/headroom/internal/text/message"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

const (
	// Longest is the longest period that may be asked about.
	Longest = 90 * 24 * time.Hour

	objectPoints          = 10_000 // a range query may have 11,000
	fleetPoints           = 500    // for 10,000 objects, a tenth of the samples that Prometheus allows one query
	longestScrapeInterval = 2 * time.Minute

	live = `shadow="false"`
)

// Period returns what the selected objects ran and, of one object, each change.
func (r Reader) Period(ctx context.Context, s Selection, since, until time.Time) (*pb.GetHistoryResponse, error) {
	if period := until.Sub(since); period < time.Second || period > Longest {
		return nil, message.NewError("history.badPeriod", period, Longest)
	}
	step := stepFor(until.Sub(since), fleetPoints)
	if s.Name != "" {
		step = stepFor(until.Sub(since), objectPoints)
	}
	usage, err := r.usage(ctx, s, since, until, step)
	if err != nil {
		return nil, err
	}
	var changes []*pb.Change
	if s.Name != "" {
		if changes, err = r.changes(ctx, s, since, until, step); err != nil {
			return nil, err
		}
	}
	if len(usage)+len(changes) == 0 {
		return nil, message.NewError("history.noneSince", s.String(), since.UTC(), r.Source, ErrNone)
	}
	return &pb.GetHistoryResponse{Usage: usage, Changes: changes, StepSeconds: step.Seconds()}, nil
}

func (r Reader) usage(ctx context.Context, s Selection, since, until time.Time, step time.Duration) ([]*pb.Usage, error) {
	counts := fmt.Sprintf("(max by (object_namespace, object) (%s))[%.0fs:%.0fs]", r.selector(s, []string{currentReplicas}, live), until.Sub(since).Seconds(), step.Seconds())
	byObject := map[Selection]*pb.Usage{}
	for _, figure := range []struct {
		function string
		fill     func(*pb.Usage, float64)
	}{
		{"sum_over_time", func(u *pb.Usage, v float64) { u.ReplicaHours = v * step.Hours() }},
		{"max_over_time", func(u *pb.Usage, v float64) { u.PeakReplicas = int32(v) }},
		{"count_over_time", func(u *pb.Usage, v float64) { u.PeakReplicaHours = float64(u.GetPeakReplicas()) * v * step.Hours() }},
	} {
		series, err := r.instant(ctx, figure.function+"("+counts+")", until)
		if err != nil {
			return nil, err
		}
		for _, one := range series {
			key := Selection{one.Labels.Get("object_namespace"), one.Labels.Get("object")}
			if byObject[key] == nil {
				byObject[key] = &pb.Usage{Namespace: key.Namespace, Name: key.Name}
			}
			figure.fill(byObject[key], one.Value)
		}
	}
	return slices.SortedFunc(maps.Values(byObject), func(a, b *pb.Usage) int {
		return cmp.Or(cmp.Compare(b.GetReplicaHours(), a.GetReplicaHours()), cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	}), nil
}

func (r Reader) changes(ctx context.Context, s Selection, since, until time.Time, step time.Duration) ([]*pb.Change, error) {
	// After an outage of its own, Prometheus repeats the last samples for five minutes. A series with no name marks those.
	stale := fmt.Sprintf(" or time() - max(timestamp(%s)) > %.0f", r.selector(s, []string{currentReplicas}, live), longestScrapeInterval.Seconds())
	series, err := r.over(ctx, r.decisionQuery(s, live)+stale, since, until, step)
	if err != nil {
		return nil, err
	}
	snapshots, counted, repeated := map[model.Time]snapshot{}, map[model.Time]bool{}, map[model.Time]bool{}
	for _, one := range series {
		for _, sample := range one.Value {
			if one.Labels.Get("__name__") == "" {
				repeated[sample.Timestamp] = true
			}
			if snapshots[sample.Timestamp] == nil {
				snapshots[sample.Timestamp] = snapshot{}
			}
			snapshots[sample.Timestamp].add(one.Labels, float64(sample.Value))
			if one.Labels.Get("__name__") == currentReplicas {
				counted[sample.Timestamp] = true
			}
		}
	}
	log := changeLog{step: step}
	for _, at := range slices.Sorted(maps.Keys(counted)) {
		if !repeated[at] {
			log.add(at.Time(), snapshots[at].decisions())
		}
	}
	return log.changes, nil
}
