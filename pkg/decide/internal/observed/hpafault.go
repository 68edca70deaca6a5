package observed

// HPAFault is why an object's HPA does not act on what it is told.
type HPAFault struct {
	Kind   HPAFaultKind
	HPA    string // its name
	Detail string // the name of the other HPA, or else the reason in its own condition
}

// HPAFaultKind lets a program tell those faults apart.
type HPAFaultKind uint8

// The kinds of fault.
const (
	HPAStopped      HPAFaultKind = iota // it cannot read or write the target's scale, or cannot use its selector
	HPAAmbiguous                        // another HPA selects some of the same pods, and Kubernetes stops both
	HPAHasRival                         // another HPA names the same target, which comes to the same once there are pods
	HPALacksMetrics                     // it cannot get a metric, which may be another trigger's
	HPAMissing                          // KEDA has not made one
)

// MayPass reports whether a healthy HPA has the fault for a moment: when it is new, or after one failed request.
func (f *HPAFault) MayPass() bool { return f.Kind != HPAAmbiguous && f.Kind != HPAHasRival }
