// Package diff shows what edits would do to the live counts.
package diff

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/cli/remote"
	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/source"
	"github.com/headroom/headroom/pkg/decide"
	"github.com/headroom/headroom/pkg/policy"
	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// requestBytes leaves half of the server's limit on a message for overrides and readings.
const requestBytes = 512 << 10

// Edit is files to try on a running scaler.
type Edit struct {
	Files     []*manifest.File
	Namespace string // for the objects that name none
	Set       []string
	Server    *remote.Server
	Sources   source.Set // for the queries that the server does not have; may be empty
}

// Try returns each object's change. Beside the error of the objects that cannot be tried, it returns the rest.
func (e Edit) Try(ctx context.Context) (changes []Change, _ error) {
	requests, keys, err := e.requests()
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, request := range requests {
		reply, err := e.Server.Preview(ctx, request)
		if err != nil {
			return nil, err
		}
		unknown := map[string]bool{}
		queries := reply.GetUnanswered()
		if len(queries) > 0 {
			request.Answered, err = e.answer(ctx, queries, unknown)
			errs = append(errs, err)
			reply, err = e.Server.Preview(ctx, request)
			if err != nil {
				return nil, err
			}
		}
		calm, err := e.calmly(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, c := range Changes(reply) {
			c.Calm = calm[c.Key]
			edited := keys[c.Key]
			if !unknown[c.Key] && (edited || c.From != c.To) {
				changes = append(changes, c)
			}
			delete(keys, c.Key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		changes = append(changes, Change{Key: key, NotLive: true})
	}
	return changes, errors.Join(errs...)
}

// calmly tries a request's objects again with nothing holding their counts, since an edit outlasts an incident.
func (e Edit) calmly(ctx context.Context, request *pb.PreviewEditRequest) (map[string]*Change, error) {
	byKey := map[string]*Change{}
	if request.GetObjects() == nil {
		return byKey, nil
	}
	reply, err := e.Server.Preview(ctx, &pb.PreviewEditRequest{
		Objects:  request.GetObjects(),
		Set:      request.GetSet(),
		Answered: request.GetAnswered(),
		Calm:     true,
	})
	for _, c := range Changes(reply) {
		byKey[c.Key] = &c
	}
	return byKey, err
}

// requests divides the files' objects among as few requests as they fit in, and returns their keys.
func (e Edit) requests() (requests []*pb.PreviewEditRequest, keys map[string]bool, _ error) {
	first := &pb.PreviewEditRequest{Set: e.Set}
	requests = append(requests, first)
	keys = map[string]bool{}
	for _, f := range e.Files {
		for _, o := range f.Overrides {
			var document any
			errDecode := yamlcheck.Decode(o.Node, &document)
			text, errEncode := json.Marshal(document)
			if err := errors.Join(errDecode, errEncode, o.CheckEnd(time.Now())); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", o.Place, err)
			}
			first.Overrides = append(first.Overrides, string(text))
		}
	}
	size := 0
	for _, f := range e.Files {
		for _, o := range f.Objects {
			ours := o.ForHeadroom()
			if !slices.ContainsFunc(o.Spec.Triggers, func(t manifest.TriggerSpec) bool { return ours(&t) }) {
				continue
			}
			if e.Namespace != "" && !o.NamesNamespace {
				o.Metadata.Namespace = e.Namespace
			}
			if keys[o.Key()] {
				return nil, nil, fmt.Errorf("%s: %s is defined twice; keep one", o.Place, o.Key())
			}
			text := o.JSON()
			size += len(text)
			if size > requestBytes {
				requests = append(requests, &pb.PreviewEditRequest{Set: e.Set, Overrides: first.GetOverrides()})
				size = len(text)
			}
			last := requests[len(requests)-1]
			last.Objects = append(last.Objects, text)
			keys[o.Key()] = true
		}
	}
	if len(keys)+len(first.GetOverrides()) == 0 {
		return nil, nil, errors.New("the files have no override, and no ScaledObject with a headroom trigger")
	}
	return requests, keys, nil
}

// answer runs the queries that are new to the server. It adds each object that has one with no usable reading to unknown.
func (e Edit) answer(ctx context.Context, queries []*pb.NewQuery, unknown map[string]bool) (answered []*pb.NewQuery, _ error) {
	inputs := make([]*policy.Input, len(queries))
	for i, q := range queries {
		query := &policy.Query{
			Expr:        q.GetQuery(),
			Source:      q.GetSource(),
			ZeroOnEmpty: q.GetZeroOnEmpty(),
			Platform:    len(q.GetMatch()) > 0,
		}
		names := slices.Collect(maps.Keys(e.Sources))
		if len(names) == 1 {
			query.Source = names[0] // --prometheus does not know what the server calls it
		}
		for _, name := range slices.Sorted(maps.Keys(q.GetMatch())) {
			query.Match = append(query.Match, policy.Label{Name: name, Value: q.GetMatch()[name]})
		}
		inputs[i] = &policy.Input{Name: q.GetReading(), PodLabel: q.GetPodLabel(), Query: query}
	}
	var errs []error
	for i, r := range e.Sources.ReadOnce(ctx, inputs, time.Now()) {
		q := queries[i]
		if r.Quality != decide.Good {
			unknown[q.GetObject()] = true
			errs = append(errs, fmt.Errorf("%s: the query of %s is new to the server, and here it %s",
				q.GetObject(), q.GetReading(), r.Cause))
			continue
		}
		answered = append(answered, &pb.NewQuery{
			Object: q.GetObject(), Trigger: q.GetTrigger(), Reading: q.GetReading(),
			Value: r.Value, Pods: r.Pods,
		})
	}
	return answered, errors.Join(errs...)
}
