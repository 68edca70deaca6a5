package explain

import (
	"cmp"
	"slices"

	pb "github.com/headroom/headroom/proto/headroom/v1"
)

// Select returns the decisions with this namespace and name. An empty one matches all.
func Select(all []*pb.Decision, namespace, name string, onlyShadows bool) []*pb.Decision {
	return slices.DeleteFunc(slices.Clone(all), func(d *pb.Decision) bool {
		return namespace != "" && d.GetNamespace() != namespace || name != "" && d.GetName() != name || onlyShadows && d.GetShadow() == nil
	})
}

// Object is the decisions of one ScaledObject's triggers.
type Object []*pb.Decision

// ByObject splits decisions that are in order.
func ByObject(decisions []*pb.Decision) (objects []Object) {
	for i, d := range decisions {
		if i == 0 || key(d) != key(decisions[i-1]) {
			objects = append(objects, nil)
		}
		objects[len(objects)-1] = append(objects[len(objects)-1], d)
	}
	return objects
}

// Key returns namespace/name.
func (o Object) Key() string { return key(o[0]) }

// Lead returns the trigger that the HPA follows: the highest that is no shadow, if there is one.
func (o Object) Lead() *pb.Decision {
	rank := func(d *pb.Decision) int32 {
		if d.GetShadow() != nil {
			return -1
		}
		return d.GetDesiredReplicas()
	}
	return slices.MaxFunc(o, func(a, b *pb.Decision) int { return cmp.Compare(rank(a), rank(b)) })
}

// Current returns the target's spec.replicas.
func (o Object) Current() int { return int(o[0].GetCurrentReplicas()) }

// Expected returns the count that the object is heading for. A recorded decision, or an older server's, has only what was asked for.
func (o Object) Expected() int {
	switch lead := o.Lead(); {
	case lead.ExpectedReplicas != nil:
		return int(lead.GetExpectedReplicas())
	case lead.GetShadow() != nil:
		return o.Current()
	default:
		return int(lead.GetDesiredReplicas())
	}
}

// Warnings returns those of every trigger.
func (o Object) Warnings() (all []string) {
	for _, d := range o {
		all = append(all, d.GetWarnings()...)
	}
	return all
}
