package scaler

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/outlook"
	"github.com/headroom/headroom/internal/engine/status"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// mostPreviewedOverrides bounds a preview's work, since each is matched against the whole fleet.
const mostPreviewedOverrides = 100

func (d *decisionService) PreviewEdit(_ context.Context, req *pb.PreviewEditRequest) (*pb.PreviewEditResponse, error) {
	edit, err := d.editOf(req)
	if err != nil {
		return nil, rpc.Error(codes.InvalidArgument, err.Error())
	}
	preview, err := d.s.Preview(edit)
	if err != nil {
		return nil, rpc.Error(codes.InvalidArgument, err.Error())
	}
	reply := &pb.PreviewEditResponse{Before: status.List(preview.Before).GetDecisions(), After: status.List(preview.After).GetDecisions()}
	for _, id := range slices.SortedFunc(maps.Keys(preview.Unread), func(a, b engine.ReadingID) int {
		return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Trigger, b.Trigger), cmp.Compare(a.Reading, b.Reading))
	}) {
		reply.Unanswered = append(reply.Unanswered, newQuery(id, preview.Unread[id]))
	}
	return reply, nil
}

func (d *decisionService) CheckWindow(ctx context.Context, req *pb.CheckWindowRequest) (*pb.CheckWindowResponse, error) {
	edit, err := d.editOf(&pb.PreviewEditRequest{Set: req.GetSet(), At: req.GetAt()})
	var preview engine.Preview
	var reply *pb.CheckWindowResponse
	if err == nil {
		preview, err = d.s.Preview(edit)
	}
	if err == nil {
		reply, err = outlook.CheckWindow(ctx, preview.After, req.GetWindow())
	}
	if err != nil {
		return nil, rpc.Error(codes.InvalidArgument, err.Error())
	}
	return reply, nil
}

func (d *decisionService) editOf(req *pb.PreviewEditRequest) (engine.Edit, error) {
	edit := engine.Edit{Applied: true, Calm: req.GetCalm(), Set: req.GetSet(), Namespace: req.GetNamespace(), Name: req.GetName(), Given: map[engine.ReadingID]decide.Reading{}}
	if at := req.GetAt(); at != nil {
		if edit.At = at.AsTime(); at.CheckValid() != nil || d.isPast(edit.At) {
			return edit, errors.New("a what-if uses the readings and replicas of now, so its time must be now or later")
		}
	}
	if len(req.GetOverrides()) > mostPreviewedOverrides {
		return edit, errors.New("too many overrides; try at most 100 at once")
	}
	var errs []error
	seen := map[string]bool{}
	for _, text := range req.GetObjects() {
		o, err := manifest.ParseObject(text)
		if err == nil && seen[o.Key()] {
			err = errors.New(o.Key() + ": is given twice; keep one")
		}
		if errs = append(errs, err); err == nil {
			edit.Objects, seen[o.Key()] = append(edit.Objects, o), true
		}
	}
	for _, text := range req.GetOverrides() {
		o, err := manifest.ParseOverride(text)
		if errs = append(errs, err); err == nil {
			o.From = time.Time{}
			edit.Overrides = append(edit.Overrides, o)
		}
	}
	for _, q := range req.GetAnswered() {
		reading := decide.Reading{Value: q.GetValue(), Pods: q.GetPods()}
		edit.Given[engine.ReadingID{Object: q.GetObject(), Trigger: int(q.GetTrigger()), Reading: q.GetReading()}] = reading
	}
	return edit, errors.Join(errs...)
}

func newQuery(id engine.ReadingID, in *policy.Input) *pb.NewQuery {
	q := &pb.NewQuery{
		Object: id.Object, Trigger: int32(id.Trigger), Reading: id.Reading,
		Source: in.Query.Source, Query: in.Query.Expr, Match: map[string]string{}, PodLabel: in.PodLabel, ZeroOnEmpty: in.Query.ZeroOnEmpty,
	}
	for _, l := range in.Query.Match {
		q.Match[l.Name] = l.Value
	}
	return q
}
