package decide

import "github.com/headroom/headroom/pkg/decide/internal/observed"

// StartOrder is how a target starts its new pods: all at once, or InTurn.
type StartOrder = observed.StartOrder
