// Command cluster runs the end-to-end stack and one headroom until it is interrupted, for a person to
// try with kubectl. Its arguments are more flags for `headroom serve`.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/headroom/headroom/e2e/stack"
)

const sample = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {%s: 5s}
    spec: {containers: [{name: app, image: app}]}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web}
spec:
  scaleTargetRef: {name: web}
  minReplicaCount: 1
  maxReplicaCount: 50
  advanced:
    horizontalPodAutoscalerConfig:
      behavior: {scaleDown: {stabilizationWindowSeconds: 10}}
  triggers:
    - type: external
      metadata:
        scalerAddress: %s
        policy: |
          signals:
            - {name: qps, total: sum(qps), perReplica: 500, headroom: 30%%}
`

const welcome = `The cluster is up. Ctrl-C stops it and removes its files.

  headroom         %[4]s (gRPC at %[5]s)
  Prometheus       %[6]s
  VictoriaMetrics  %[7]s

In another terminal:

  export KUBECONFIG=%[1]s PATH=%[2]s:$PATH
  cd %[3]s
  kubectl apply -f web.yaml
  echo 'qps 2400' > metrics.txt        # this file is scraped every second
  kubectl get deployment web --watch
  headroom explain default/web --server %[5]s
`

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(1)
	}
}

func run() error {
	if slices.Contains(os.Args, "-h") || slices.Contains(os.Args, "--help") {
		fmt.Println("Runs the end-to-end stack and one headroom until Ctrl-C. Arguments are more flags for headroom serve.")
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := stack.Build(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "headroom-cluster-")
	if err != nil {
		return err
	}
	if err := serve(ctx, dir); err != nil {
		return fmt.Errorf("%w\nlogs are in %s", err, dir)
	}
	return os.RemoveAll(dir)
}

func serve(ctx context.Context, dir string) error {
	cluster, err := stack.Start(dir, stack.Options{})
	if err != nil {
		return err
	}
	defer cluster.Stop()
	headroom, err := cluster.StartHeadroom(os.Args[1:]...)
	if err != nil {
		return err
	}

	metrics := filepath.Join(dir, "metrics.txt")
	if err := os.WriteFile(metrics, []byte("qps 600\n"), 0o600); err != nil {
		return err
	}
	cluster.Export(func(w io.Writer) {
		text, _ := os.ReadFile(metrics) // a file that was removed has no series
		_, _ = w.Write(text)
	})
	if err := os.WriteFile(filepath.Join(dir, "web.yaml"), fmt.Appendf(nil, sample, stack.ReadyAfter, headroom.Address), 0o600); err != nil {
		return err
	}

	path := stack.Repo("bin") + ":" + filepath.Dir(stack.Program("kubectl"))
	fmt.Printf(welcome, cluster.Kubeconfig, path, dir, headroom.URL, headroom.Address, cluster.Prometheus.URL, cluster.VictoriaMetrics.URL)
	<-ctx.Done()
	return nil
}
