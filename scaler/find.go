package scaler

import (
	"context"
	"errors"
	"time"

	"github.com/kedacore/keda/v2/pkg/scalers/externalscaler"
	"google.golang.org/grpc/codes"
	rpc "google.golang.org/grpc/status"

	"github.com/headroom/headroom/internal/engine"
	"github.com/headroom/headroom/internal/engine/standalone"
	"github.com/headroom/headroom/internal/text/format"
)

// KEDA's watch may be a moment ahead of ours, so a call about a trigger that is not known waits up to 250ms for it.
const (
	findRetries = 10
	findPause   = 25 * time.Millisecond
)

// trigger finds the trigger that KEDA is asking about.
func (s *Scaler) trigger(ctx context.Context, ref *externalscaler.ScaledObjectRef) (*engine.Trigger, error) {
	namespace, name, metadata := ref.GetNamespace(), ref.GetName(), ref.GetScalerMetadata()
	if namespace == "" || name == "" {
		return nil, rpc.Error(codes.InvalidArgument, "the call names no ScaledObject; give its namespace and name")
	}
	known := s.Known(namespace, name, metadata)
	if known != nil {
		return known, nil
	}
	if s.alone != nil {
		return s.Adopt(standalone.Object(namespace, name, metadata)), nil
	}
	for retries := 0; ; retries++ {
		t, err := s.Find(namespace, name, metadata)
		if err == nil {
			return t, nil
		}
		mayAppear := errors.Is(err, engine.ErrNoObject) || errors.Is(err, engine.ErrNoTrigger)
		if !mayAppear || retries == findRetries {
			return nil, notFound(namespace+"/"+name, err)
		}
		select {
		case <-ctx.Done():
			return nil, rpc.FromContextError(ctx.Err()).Err()
		case <-time.After(findPause):
		}
	}
}

// notFound gives an error of [engine.Engine.Find] its gRPC code.
func notFound(key string, err error) error {
	var code codes.Code
	switch {
	case errors.Is(err, engine.ErrCutOff):
		code = codes.Unavailable
	case errors.Is(err, engine.ErrNoObject):
		code = codes.NotFound
	case errors.Is(err, engine.ErrNoTrigger):
		code = codes.PermissionDenied
	default:
		return invalid(err) // which names the object itself
	}
	return rpc.Errorf(code, "%s: %v", format.Clip(key, 320), err)
}

func invalid(err error) error { return rpc.Error(codes.InvalidArgument, err.Error()) }
