package manifest

import (
	"cmp"
	"strings"

	"github.com/headroom/headroom/pkg/decide"
)

// Autoscaler is what headroom reads of an HPA, to tell whether it can act.
type Autoscaler struct {
	Metadata struct{ Name, Namespace string }
	Spec     struct {
		ScaleTargetRef TargetRef `yaml:"scaleTargetRef"`
	}
	Status struct {
		Conditions []struct{ Type, Status, Reason string }
	}
}

// Workload returns the same key as [ScaledObject.Workload] does for its target.
func (a *Autoscaler) Workload() string {
	var o ScaledObject
	o.Metadata.Namespace = cmp.Or(a.Metadata.Namespace, "default")
	o.Spec.ScaleTargetRef = a.Spec.ScaleTargetRef
	return o.Workload()
}

// Fault returns what its conditions say stops it, or nil.
func (a *Autoscaler) Fault() *decide.HPAFault {
	for _, c := range a.Status.Conditions {
		isStopped := c.Status == "False" && (c.Type == "AbleToScale" || c.Type == "ScalingActive")
		if !isStopped || c.Reason == "ScalingDisabled" { // the target is at zero, from where KEDA wakes it
			continue
		}
		fault := &decide.HPAFault{Kind: decide.HPAStopped, HPA: a.Metadata.Name, Detail: c.Reason}
		if c.Reason == "AmbiguousSelector" {
			fault.Kind = decide.HPAAmbiguous
		} else if strings.HasSuffix(c.Reason, "Metric") { // FailedGetExternalMetric, FailedGetResourceMetric and so on
			fault.Kind = decide.HPALacksMetrics
		}
		return fault
	}
	return nil
}

// HPAName returns the name of the HPA that KEDA makes of the object.
func (o *ScaledObject) HPAName() string {
	return cmp.Or(o.Status.HPAName, o.Spec.Advanced.HPAConfig.Name, "keda-hpa-"+o.Metadata.Name)
}

// Rival returns the fault of an object whose target these HPAs name, or nil if none is another's.
// At zero replicas no condition shows it.
func (o *ScaledObject) Rival(names []string) *decide.HPAFault {
	var fault *decide.HPAFault
	for _, name := range names {
		if name != o.HPAName() && (fault == nil || name < fault.Detail) {
			fault = &decide.HPAFault{Kind: decide.HPAHasRival, HPA: o.HPAName(), Detail: name}
		}
	}
	return fault
}
