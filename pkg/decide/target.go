package decide

import "github.com/headroom/headroom/pkg/decide/internal/observed"

type (
	// StartOrder is how a target starts its new pods: all at once, or InTurn.
	StartOrder = observed.StartOrder
	// HPAFault is why a target's HPA does not act on what it is told.
	HPAFault = observed.HPAFault
	// HPAFaultKind lets a program tell those faults apart.
	HPAFaultKind = observed.HPAFaultKind
)

// The kinds of an HPA's fault.
const (
	HPAStopped      = observed.HPAStopped
	HPAAmbiguous    = observed.HPAAmbiguous
	HPAHasRival     = observed.HPAHasRival
	HPALacksMetrics = observed.HPALacksMetrics
	HPAMissing      = observed.HPAMissing
)
