// Package parse reads policies from YAML, for a program that decides with package decide.
//
// It checks all that the scaler does, and its errors have a line for each fault. It does no I/O.
package parse

import (
	"cmp"
	"errors"
	"strings"

	"github.com/headroom/headroom/internal/config"
	"github.com/headroom/headroom/internal/config/decode"
	"github.com/headroom/headroom/pkg/policy"
)

// Policy reads the text of a trigger's policy, which uses nothing from a platform's config.
func Policy(text string) (*policy.Policy, error) { return new(Platform).Policy(Owner{}, text) }

// Platform is the platform's config: its profiles, catalog, calendar, shared budgets and time zone. The zero value has none.
type Platform struct{ platform decode.Platform }

// Config reads the text of a platform's config. It ignores the settings for notifications.
func Config(text string) (*Platform, error) {
	c, err := config.Parse(text)
	if err != nil {
		return nil, err
	}
	return &Platform{c.Platform}, nil
}

// Owner is the ScaledObject that has a policy. It decides which sources and shared budgets the policy may use,
// and which rows of a catalog metric it reads.
type Owner struct {
	Namespace, Name string
	Target          string // the workload's name; Name if empty
	Labels          map[string]string
}

// Policy reads the text of a trigger's policy.
func (p *Platform) Policy(owner Owner, text string) (*policy.Policy, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the policy is empty; give it a signal or a window")
	}
	known := decode.Owner{Namespace: owner.Namespace, Name: owner.Name, Target: cmp.Or(owner.Target, owner.Name), Labels: owner.Labels}
	parsed, err := p.platform.Trigger(known, map[string]string{"policy": text})
	if broken, ok := errors.AsType[*decode.Error](err); ok && owner.Name == "" {
		return nil, broken.Problems
	}
	return parsed, err
}
