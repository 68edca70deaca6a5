package stack

import "fmt"

// RealScheduler is the schedulerName of pods that kube-scheduler places. The stand-in kubelet leaves them alone, so they never start.
const RealScheduler = "real"

// Scheduler runs kube-scheduler, with its default plugins, for the length of a test.
func (n *Namespace) Scheduler() {
	n.t.Helper()
	config := n.WriteFile("scheduler.yaml", fmt.Sprintf(`
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q}
leaderElection: {leaderElect: false}
profiles: [{schedulerName: %s}]
`, n.cluster.Kubeconfig, RealScheduler))
	scheduler := n.cluster.process("kube-scheduler", "--config", config, "--secure-port", "0")
	n.t.Cleanup(scheduler.Kill)
	n.Must(scheduler.Start())
}

// Node makes up a ready node, with the labels pool and test: the namespace's name. It takes its allocatable resources and
// its taints in YAML's flow style.
func (n *Namespace) Node(name, pool, allocatable, taints string) {
	n.t.Helper()
	name = n.Name + "-" + name
	_, err := n.cluster.Kubectl(fmt.Sprintf(`---
{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {pool: %s, test: %s}},
  status: {allocatable: {pods: "110", memory: 64Gi, %[4]s}, capacity: {pods: "110", memory: 64Gi, %[4]s}, conditions: [{type: Ready, status: "True"}]}}`, name, pool, n.Name, allocatable),
		"create", "-f", "-")
	n.Must(err)
	n.t.Cleanup(func() { n.Kubectl("delete", "node", name) })
	// A new node has the taint not-ready, and this replaces it.
	n.Kubectl("patch", "node", name, "--type", "json", "-p", `[{op: replace, path: /spec/taints, value: [`+taints+`]}]`)
}
