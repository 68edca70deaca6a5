package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

// startElection starts replicas that elect a leader. That is the last of them, so KEDA's connection goes to a standby.
func startElection(t *testing.T, ns *stack.Namespace, n int, flags ...string) *replicas {
	flags = append(flags, "--state-namespace", ns.Name)
	r := startReplicas(t, ns, 1, flags...)
	r.leader()
	for range n - 1 {
		standby := ns.Headroom(flags...)
		standby.WaitForLog("forwarding calls to the leader")
		r.headrooms = slices.Insert(r.headrooms, 0, standby)
	}
	r.route()
	return r
}

// leader waits until one of the replicas leads, and returns it.
func (r *replicas) leader() (found *stack.Headroom) {
	r.t.Helper()
	r.ns.Eventually(func() error {
		i := slices.IndexFunc(r.headrooms, leads)
		if i < 0 {
			return errors.New("no replica leads")
		}
		found = r.headrooms[i]
		return nil
	})
	return found
}

func leads(h *stack.Headroom) bool { return sample(h, "headroom_leader") == 1 }

// failOver ends the leader, waits for the next, and starts the old one again.
func (r *replicas) failOver(end func(*stack.Process)) {
	r.t.Helper()
	old, began := r.leader(), time.Now()
	end(old.Process)
	r.leader()
	r.t.Logf("another replica led after %v", time.Since(began).Round(100*time.Millisecond))
	r.ns.Must(old.Start())
}

func TestFaultLeaderKilledWhileTheSourceIsDown(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	front := ns.Front()
	headroom := startElection(t, ns, 3, "--config", ns.WriteFile("headroom.yaml",
		fmt.Sprintf("prometheus: %s\nbudgets: [{name: outage-db, capacity: 10000}]", front.URL)))
	web, qps := ns.Deployment("web", 2), ns.Gauge("qps", 200)
	web.Scale(stack.ScaledObject{Min: 1, Max: 30}, headroom.Trigger(qpsSignal+`
scaleDown: {for: 60m}
budgets: [{name: outage-db, accesses: 1, classes: [{name: poison, share: '%s', factor: 3}]}]`, qps, ns.Gauge("poison", 0.1)))

	// Someone looks at each replica's page while the count is low. None may remember that count.
	for _, h := range headroom.headrooms {
		ns.Eventually(func() error {
			if decision, err := h.Explain(web); err != nil || decision.DesiredReplicas != 2 || len(decision.Warnings) > 0 {
				return fmt.Errorf("got %+v, %w; want 2 replicas and no warning", decision, err)
			}
			_, err := stack.Get(h.URL + "/")
			return err
		})
	}
	qps.Set(1600)
	web.WaitForReady(16)

	front.Set(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	headroom.failOver((*stack.Process).Kill)
	web.Stays(16)

	// A source that is only slow leaves a new leader with no reading too.
	front.Set(func(w http.ResponseWriter, r *http.Request, prometheus http.Handler) {
		time.Sleep(3 * time.Second)
		prometheus.ServeHTTP(w, r)
	})
	headroom.failOver((*stack.Process).Stop)
	web.Stays(16)

	front.Set(nil)
	qps.Set(2000)
	web.WaitFor(20)
	if history := web.History(); !slices.IsSorted(history) {
		t.Errorf("web dipped: %v", history)
	}
}

func testFaultTwoFailoversInAScaleDownWait(t *testing.T) {
	t.Parallel()
	const wait = time.Minute
	ns := cluster.Namespace(t)
	headroom := startElection(t, ns, 2)
	web, qps := ns.Deployment("web", 1), ns.Gauge("qps", 800)
	web.Scale(stack.ScaledObject{Min: 1, Max: 30}, headroom.Trigger(qpsSignal+"\nscaleDown: {for: %s, afterDrop: 0s}", qps, wait))
	web.WaitForReady(8)

	fell := time.Now()
	qps.Set(200)
	web.Stays(8)
	headroom.failOver((*stack.Process).Kill)
	tookOver := time.Now()
	web.Stays(8)
	headroom.failOver((*stack.Process).Stop)
	if time.Since(fell) > wait {
		t.Fatal("the wait was over before the second failover")
	}

	// A sync is allowed for, since the last high reading came a little before the fall.
	web.StaysFor(8, time.Until(fell.Add(wait-3*time.Second)))
	web.WaitFor(2)
	t.Logf("it scaled down %v after the load fell", time.Since(fell).Round(time.Second))
	if time.Since(tookOver) >= wait {
		t.Error("the wait began again at a failover")
	}
	went(t, web, 1, 5, 8, 2)
}

func TestFaultCallsBalancedOverRestartingReplicas(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	const fit, half = 10, 5 // replicas, at 15 accesses/s each
	headroom := startElection(t, ns, 3, "--config", ns.WriteFile("headroom.yaml",
		fmt.Sprintf("prometheus: %s\nbudgets: [{name: mesh-db, capacity: %d}]", cluster.Prometheus.URL, fit*15)))
	mesh, policy := ns.Balancer(headroom.addresses()...), strings.ReplaceAll(drainPolicy, "failover-db", "mesh-db")
	orders, mail := ns.Deployment("orders", 1, stack.StopAfter+": 4s"), ns.Deployment("mail", 1, stack.StopAfter+": 4s")
	ordersWaiting, mailWaiting := ns.Gauge("orders_waiting", 90_000), ns.Gauge("mail_waiting", 0)
	mail.Scale(stack.ScaledObject{Min: 1, Max: 30}, mesh.Trigger(policy, mailWaiting))
	orders.Scale(stack.ScaledObject{Min: 1, Max: 30}, mesh.Trigger(policy, ordersWaiting))
	mostPods := peak(t, func() int { return len(mail.Pods()) + len(orders.Pods()) })
	orders.WaitForReady(fit - 1)
	ns.Eventually(func() error {
		if i := slices.IndexFunc(headroom.headrooms, func(h *stack.Headroom) bool { return answers(h) == 0 }); i >= 0 {
			return fmt.Errorf("the replica at %s has not been asked", headroom.headrooms[i].Address)
		}
		return nil
	})
	restartAll := func(end func(*stack.Process)) {
		for _, h := range headroom.headrooms {
			end(h.Process)
			ns.Must(h.Start())
		}
	}

	// Every replica is killed while the budget changes hands, so for a while none leads and each answers by itself.
	mailWaiting.Set(90_000)
	orders.WaitFor(half)
	restartAll((*stack.Process).Kill)
	mail.WaitForReady(half)

	ordersWaiting.Set(0)
	restartAll((*stack.Process).Stop)
	mail.WaitForReady(fit - 1)

	ordersWaiting.Set(90_000)
	restartAll((*stack.Process).Stop)
	orders.WaitForReady(half)
	mail.Stays(half)
	if most := mostPods(); most != fit {
		t.Errorf("at most %d pods ran at once, want the budget's %d; orders went %v and mail %v", most, fit, orders.History(), mail.History())
	}
}

func TestFaultLeaderLostUnderMutualTLSAndTheChartsRBAC(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ns, release := cluster.Namespace(t), name
			rbac, err := stack.Run("", "helm", "template", release, stack.Repo("deploy/chart"), "--namespace", ns.Name, "--show-only", "templates/rbac.yaml")
			ns.Must(err)
			ns.Apply(rbac)
			certs, err := stack.NewCerts(filepath.Join(ns.Dir, "certs"))
			ns.Must(err)
			ns.Kubectl("create", "secret", "generic", "client", "--from-file", certs.Dir)
			ns.Apply(fmt.Sprintf(triggerAuthentication, "keda",
				"{parameter: tlsClientCert, name: client, key: tls.crt}, {parameter: tlsClientKey, name: client, key: tls.key}"))
			headroom := startElection(t, ns, 2, "--kubeconfig", ns.KubeconfigFor(ns.Name, release), "--state-name", release,
				"--grpc-tls-cert", certs.ServerCert, "--grpc-tls-key", certs.Key, "--grpc-client-ca", certs.CA)
			standby, leader := headroom.headrooms[0], headroom.headrooms[1]

			web, qps := ns.Deployment("web", 1), ns.Gauge("qps", 300)
			trigger := headroom.Trigger(qpsPolicy, qps)
			trigger.Metadata["scalerAddress"] = strings.Replace(headroom.Address, "127.0.0.1", "localhost", 1)
			trigger.Metadata["enableTLS"], trigger.AuthenticationRef = "true", map[string]string{"name": "keda"}
			web.Scale(stack.ScaledObject{Min: 1, Max: 10}, trigger)
			web.WaitFor(3)
			web.Stays(3)
			if sample(standby, `headroom_forwarded_calls_total{result="ok"}`) == 0 || answers(leader) > 0 {
				t.Fatal("KEDA's calls were not forwarded, or were counted twice")
			}
			failedBefore := failedSyncs(ns, []*stack.Workload{web})[0]

			ns.Must(syscall.Kill(leader.PID(), signal))
			qps.Set(600)
			web.WaitFor(6)
			qps.Set(200)
			web.WaitFor(2)
			if !leads(standby) {
				t.Error("a replica that does not lead scaled down")
			}
			if signal == syscall.SIGSTOP {
				ns.Must(syscall.Kill(leader.PID(), syscall.SIGCONT))
				if leads(leader) {
					t.Error("the frozen replica woke up as the leader")
				}
				leader.WaitForLog("forwarding calls to the leader")
			}
			web.Stays(2)
			went(t, web, 1, 3, 6, 2)
			if failed := failedSyncs(ns, []*stack.Workload{web})[0] - failedBefore; failed > 0 {
				t.Errorf("%d syncs failed", failed)
			}
			neverRefused(t, leader.Log()+standby.Log())
		})
	}
}
