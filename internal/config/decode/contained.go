package decode

import (
	"github.com/headroom/headroom/internal/config/yamlcheck"
	"github.com/headroom/headroom/internal/crash"
	"github.com/headroom/headroom/internal/text/message"
	"github.com/headroom/headroom/pkg/policy"
)

// ContainedTrigger is [Platform.Trigger], where a policy that makes the decoder panic is one more invalid policy.
func (p *Platform) ContainedTrigger(owner Owner, metadata map[string]string) (decoded *policy.Policy, err error) {
	caught := crash.Catch(func() { decoded, err = p.Trigger(owner, metadata) })
	if caught == nil {
		return decoded, err
	}
	partial := new(policy.Policy)
	_ = crash.Catch(func() { // if this fails too, the trigger counts as live, and so holds the count
		partial.Shadow = metadata["shadow"] == "true" || p.meantAsShadow(metadata)
	})
	return nil, &Error{Owner: owner, Problems: yamlcheck.Problems{{Message: message.Of(caught)}}, Partial: partial}
}
