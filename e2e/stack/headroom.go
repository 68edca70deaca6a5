package stack

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Headroom is a running `headroom serve`. It keeps its addresses through a restart.
type Headroom struct {
	*Process
	Address string // gRPC
	URL     string // HTTP

	ns *Namespace
}

// StartHeadroom starts a headroom that watches the cluster and lives as long as it does. It refreshes
// every second and, unless given --config, reads the cluster's Prometheus. Flags override these.
func (c *Cluster) StartHeadroom(flags ...string) (*Headroom, error) {
	h := c.newHeadroom(c.Dir, flags)
	return h, c.launch(h.Process)
}

// Headroom is [Cluster.StartHeadroom] for the length of a test. A test may start several.
// For a config, pass "--config" and a path from [Namespace.WriteFile].
func (n *Namespace) Headroom(flags ...string) *Headroom {
	n.t.Helper()
	h := n.cluster.newHeadroom(n.Dir, flags)
	h.ns = n
	n.t.Cleanup(func() {
		if n.t.Failed() {
			decisions, _ := Run("", "headroom", "explain", "--server", h.Address)
			n.t.Logf("headroom at %s decides:\n%s\nand last logged:\n%s", h.Address, decisions, lastLines(h.Log(), 15))
		}
		h.Kill()
	})
	n.Must(h.Start())
	return h
}

func (c *Cluster) newHeadroom(dir string, flags []string) *Headroom {
	grpc, http := FreeAddress(), FreeAddress()
	args := []string{
		"serve", "--grpc-address", grpc, "--http-address", http, "--kubeconfig", c.Kubeconfig,
		"--interval", "1s", "--hpa-sync-period", c.syncPeriod.String(), "--keda-metrics", c.KEDAMetrics,
	}
	given := func(name string) bool {
		return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, name) })
	}
	if !given("--config") {
		args = append(args, "--prometheus", c.Prometheus.URL)
	}
	ready := answers("http://" + http + "/readyz")
	if given("--web-config") { // which may put /readyz behind TLS or a password
		ready = listens(http)
	}
	return &Headroom{Address: grpc, URL: "http://" + http, Process: &Process{
		program: Program("headroom"), args: append(args, flags...), ready: ready,
		log: filepath.Join(dir, "headroom-"+portOf(grpc)+".log"),
	}}
}

// Trigger returns an external trigger on this headroom. The policy is a format for [fmt.Sprintf].
func (h *Headroom) Trigger(policy string, args ...any) Trigger {
	return external(h.Address, fmt.Sprintf(policy, args...))
}

func external(address, policy string) Trigger {
	return Trigger{Type: "external", Metadata: map[string]string{"scalerAddress": address, "policy": policy}}
}

// Decision is the part of `explain -o json` that tests read.
type Decision struct {
	CurrentReplicas, DesiredReplicas int
	BoundBy                          string
	Warnings                         []string
	WarningDetails                   []struct{ Kind string }
	Drains                           []struct{ DrainSeconds float64 }
}

// Explain returns what `explain --server` says of a workload's ScaledObject.
func (h *Headroom) Explain(w *Workload) (Decision, error) {
	out, err := Run("", "headroom", "explain", w.ns.Name+"/"+w.Name, "--server", h.Address, "-o", "json")
	if err != nil {
		return Decision{}, err
	}
	var list struct{ Decisions []Decision }
	if err := json.Unmarshal([]byte(out), &list); err != nil || len(list.Decisions) != 1 {
		return Decision{}, fmt.Errorf("want one decision in JSON, got %s", out)
	}
	return list.Decisions[0], nil
}

// WaitForLog waits until headroom has logged text.
func (h *Headroom) WaitForLog(text string) {
	h.ns.t.Helper()
	h.ns.Eventually(func() error {
		if !strings.Contains(h.Log(), text) {
			return fmt.Errorf("headroom has not logged %q", text)
		}
		return nil
	})
}
