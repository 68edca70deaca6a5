// Package leader makes several replicas of headroom act as one. The elected replica decides, the others
// forward their calls to it, and what it remembers is saved for its successor.
//
// It knows nothing of Kubernetes: the election, the store and the connections to peers are interfaces.
package leader

import (
	"context"
	"encoding/json"
	"time"
)

// Role is how far a replica may trust its own decisions.
type Role int

// The roles.
const (
	// Sole takes part in no election, and decides whenever it is asked.
	Sole Role = iota
	// Leader has won the election and read its predecessor's state.
	Leader
	// Standby decides only when it cannot reach a leader, and then conservatively.
	Standby
	// CutOff is a Standby that cannot reach the API server, so its view of the cluster is out of date.
	CutOff
)

// Election says who leads. Its method must not block.
type Election interface {
	View() View
}

// View is what a replica knows of the election at one moment.
type View struct {
	// Disabled is set when headroom lacks the rights to take part.
	Disabled bool
	// Term is above 0 while this replica holds an unexpired Lease, and is different each time that it wins.
	Term int
	// Leader is the gRPC address of the other replica that was last seen to lead, or empty.
	Leader string
	// CutOff is set when the API server has not answered for several seconds.
	CutOff bool
}

// Store keeps the leader's state, in numbered parts.
type Store interface {
	// Load returns the parts by number. One that is missing or was emptied has no bytes.
	Load(ctx context.Context) (parts [][]byte, err error)
	// Save replaces a part, or empties it. It should fail, once, if another replica has written that part since this
	// one last read or wrote it. That stops a leader which was deposed between its last look at the Lease and its write.
	Save(ctx context.Context, part int, data []byte) error
}

// Record is what is remembered of one object.
type Record struct {
	Key   string          // namespace/name
	Data  json.RawMessage // the same bytes for as long as nothing worth saving changes
	Saved time.Time       // set when it is loaded
}

// Memory is the state that a leader hands on.
type Memory interface {
	// Records returns every object's record, ordered by key.
	Records() []Record
	// Resume replaces what is remembered with a predecessor's records. There may be none.
	Resume([]Record)
}
