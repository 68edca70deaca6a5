package manifest

import (
	"cmp"

	"github.com/headroom/headroom/pkg/decide"
)

// StartOrder returns how a workload starts its pods, given its kind and those two keys of its spec.
func StartOrder(kind, podManagementPolicy string, minReadySeconds int) decide.StartOrder {
	if kind != "StatefulSet" || podManagementPolicy == "Parallel" {
		return decide.StartOrder{}
	}
	const mostSeconds = 24 * 60 * 60
	return decide.StartOrder{InTurn: true, MinReady: seconds(max(0, min(minReadySeconds, mostSeconds)))}
}

// statefulSet is what headroom reads of one in a file.
type statefulSet struct {
	Metadata struct{ Name, Namespace string }
	Spec     struct {
		PodManagementPolicy string `yaml:"podManagementPolicy"`
		MinReadySeconds     int    `yaml:"minReadySeconds"`
	}
}

func (s *statefulSet) key() string {
	return cmp.Or(s.Metadata.Namespace, "default") + "/" + s.Metadata.Name
}
