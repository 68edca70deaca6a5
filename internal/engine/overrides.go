package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/headroom/headroom/internal/config/manifest"
	"github.com/headroom/headroom/pkg/policy"
)

// maxOverrides is how many can be in force in one namespace, and for the cluster. Every decision looks through them.
const maxOverrides = 100

// SetOverrides replaces all of the cluster's overrides.
// Each is in force from now, whatever the API server's clock says.
func (e *Engine) SetOverrides(all []*manifest.Override) {
	now := e.now()
	byNamespace := map[string][]*manifest.Override{}
	for _, written := range slices.SortedFunc(slices.Values(all), newestFirst) {
		o := *written
		o.Limit(now)
		o.From = time.Time{}
		o.Until = o.Until.In(e.Config().Platform.Location)
		if o.InForce(now) {
			byNamespace[o.Namespace] = append(byNamespace[o.Namespace], &o)
		}
	}
	for namespace, overrides := range byNamespace {
		if len(overrides) > maxOverrides {
			e.log.Warn("too many overrides are in force, so the oldest are ignored; end some",
				"namespace", namespace, "limit", maxOverrides)
			byNamespace[namespace] = overrides[:maxOverrides]
		}
	}
	e.overrides.Store(&byNamespace)
}

func newestFirst(a, b *manifest.Override) int {
	return cmp.Or(b.From.Compare(a.From), cmp.Compare(a.Name, b.Name))
}

func (e *Engine) overridesOf(o *manifest.ScaledObject) []policy.Override {
	all := *e.overrides.Load()
	return append(manifest.Selecting(all[""], o), manifest.Selecting(all[o.Metadata.Namespace], o)...)
}
