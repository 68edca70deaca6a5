package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/headroom/headroom/e2e/stack"
)

// neverRefused checks the log of a headroom that runs under the chart's role.
func neverRefused(t *testing.T, log string) {
	t.Helper()
	for line := range strings.Lines(log) {
		// Another test's custom kind is rightly refused: the role takes one only from rbac.extraTargets.
		if strings.Contains(line, "forbidden") && !strings.Contains(line, "fleets.") {
			t.Errorf("the API server refused headroom: %s", line)
		}
	}
}

func TestManifestsApplyAndTheirRBACIsEnough(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	_, err := cluster.Kubectl("", "apply", "--warnings-as-errors", "-f", stack.Repo("deploy/headroom.yaml"))
	ns.Must(err)
	// The namespace enforces the restricted Pod Security Standard, so these pods have passed it.
	ns.Kubectl("-n", "headroom", "wait", "deployment/headroom", "--for", "jsonpath={.status.readyReplicas}=3", "--timeout", stack.Patience.String())

	kubeconfig := ns.KubeconfigFor("headroom", "headroom")
	headroom := ns.Headroom("--kubeconfig", kubeconfig, "--state-namespace", "headroom")
	qps := ns.Gauge("qps", 300)
	targets := []*stack.Workload{ns.Deployment("deployment", 1), ns.StatefulSet("statefulset", 1), ns.Rollout("rollout", 1, "{canary: {}}")}
	for _, w := range targets {
		w.Scale(stack.ScaledObject{Min: 1, Max: 10}, headroom.Trigger(qpsPolicy, qps))
	}
	for _, w := range targets {
		w.WaitFor(3)
	}
	ns.Kubectl("-n", "headroom", "wait", "--for", "create", "lease/headroom", "configmap/headroom-state-0", "--timeout", stack.Patience.String())
	neverRefused(t, headroom.Log())

	canI := func(action string) string {
		answer, _ := stack.Run("", "kubectl", strings.Fields("--kubeconfig "+kubeconfig+" --cache-dir "+ns.Dir+" auth can-i "+action)...)
		return strings.TrimSpace(answer)
	}
	if last := "update -n headroom configmap/headroom-state-31"; canI(last) != "yes" {
		t.Errorf("headroom cannot %s", last)
	}
	for _, action := range []string{
		"get secrets", "list configmaps", "patch deployments", "update deployments --subresource scale", "patch scaledobjects", "delete pods",
		"update -n headroom configmap/headroom", "update -n headroom lease/another", "create -n keda configmaps",
	} {
		if answer := canI(action); answer != "no" {
			t.Errorf("can headroom %s? %q, want no", action, answer)
		}
	}
}

// No image runs here, so this does by hand what a kubelet would: it lays out the pod's volumes and runs its arguments.
func TestChartWithTLSAndPasswordsRuns(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	certs, err := stack.NewCerts(filepath.Join(ns.Dir, "certs"))
	ns.Must(err)
	ns.Kubectl("create", "secret", "generic", "guarded-tls", "--from-file", certs.Dir)
	const hashOfNothingKnown = "$2y$04$AAAAAAAAAAAAAAAAAAAAAOAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
	ns.Kubectl("create", "secret", "generic", "web", "--from-literal", "web.yaml=basic_auth_users: {sre: "+hashOfNothingKnown+"}")
	manifests, err := stack.Run("", "helm", "template", "guarded", stack.Repo("deploy/chart"), "--namespace", ns.Name, "--set",
		"tls.enabled=true,web.secretName=web,config.sources[0].name=prometheus,config.sources[0].url="+cluster.Prometheus.URL)
	ns.Must(err)
	ns.Apply(manifests)

	deployment, err := cluster.Client.AppsV1().Deployments(ns.Name).Get(t.Context(), "guarded", metav1.GetOptions{})
	ns.Must(err)
	pod := deployment.Spec.Template.Spec
	container := pod.Containers[0]
	for i, volume := range pod.Volumes {
		dir := container.VolumeMounts[i].MountPath
		ns.Must(os.MkdirAll(filepath.Join(ns.Dir, dir), 0o700))
		if volume.ConfigMap != nil {
			configMap, err := cluster.Client.CoreV1().ConfigMaps(ns.Name).Get(t.Context(), volume.ConfigMap.Name, metav1.GetOptions{})
			ns.Must(err)
			for name, content := range configMap.Data {
				ns.WriteFile(filepath.Join(dir, name), content)
			}
			continue
		}
		secret, err := cluster.Client.CoreV1().Secrets(ns.Name).Get(t.Context(), volume.Secret.SecretName, metav1.GetOptions{})
		ns.Must(err)
		for name, content := range secret.Data {
			ns.WriteFile(filepath.Join(dir, name), string(content))
		}
	}
	flags := []string{"--kubeconfig", ns.KubeconfigFor(ns.Name, pod.ServiceAccountName)}
	for _, arg := range container.Args[1:] {
		flags = append(flags, strings.Replace(arg, "=/", "="+ns.Dir+"/", 1))
	}
	headroom := ns.Headroom(flags...)

	// An HTTP probe would be refused, and a gRPC probe cannot speak TLS.
	if _, err := stack.Get(headroom.URL + "/metrics"); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("with no password /metrics gave %v, want 401", err)
	}
	if container.ReadinessProbe.TCPSocket == nil {
		t.Errorf("the readiness probe is %v, which cannot pass", container.ReadinessProbe)
	}
	ns.Eventually(func() error {
		out, err := stack.Run("", "grpcurl", "-cacert", certs.CA, "-cert", certs.Cert, "-key", certs.Key, headroom.Address, "grpc.health.v1.Health/Check")
		if err != nil {
			return err
		}
		return mentions(out, `"SERVING"`)
	})
}

func TestChartTakesACloudsIdentityAndASingleSource(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	manifests, err := stack.Run(`
config: {prometheus: "http://127.0.0.1:8005"}
serviceAccount: {annotations: {eks.amazonaws.com/role-arn: metrics}}
podLabels: {azure.workload.identity/use: "true"}
sidecars: [{name: proxy, image: proxy, volumeMounts: [{name: scratch, mountPath: /tmp}]}]
extraVolumes: [{name: scratch, emptyDir: {}}]
`, "helm", "template", "cloud", stack.Repo("deploy/chart"), "--namespace", ns.Name, "--set", "replicas=1", "-f", "-")
	ns.Must(err)
	ns.Apply(manifests)
	ns.Must(mentions(ns.Kubectl("get", "serviceaccount/cloud", "deployment/cloud", "-o", "yaml"), "role-arn: metrics", "identity/use", "name: proxy"))
	_, err = stack.Run("", "headroom", "validate", "--config", ns.WriteFile("headroom.yaml", ns.Kubectl("get", "configmap/cloud", "-o", `jsonpath={.data.headroom\.yaml}`)))
	ns.Must(err)
}
