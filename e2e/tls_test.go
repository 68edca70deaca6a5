package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/headroom/headroom/e2e/stack"
)

const triggerAuthentication = `
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {name: %s}
spec:
  secretTargetRef: [{parameter: caCert, name: client, key: ca.crt}, %s]
`

const clientCertificate = "{parameter: tlsClientCert, name: client, key: tls.crt}, {parameter: tlsClientKey, name: client, key: tls.key}"

func TestMutualTLSLetsInOnlyAClientWithACertificate(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	certs, err := stack.NewCerts(filepath.Join(ns.Dir, "certs"))
	ns.Must(err)
	headroom := ns.Headroom("--grpc-tls-cert", certs.Cert, "--grpc-tls-key", certs.Key, "--grpc-client-ca", certs.CA)
	ns.Kubectl("create", "secret", "generic", "client", "--from-file", certs.Dir)
	ns.Apply(fmt.Sprintf(triggerAuthentication, "known", clientCertificate))
	ns.Apply(fmt.Sprintf(triggerAuthentication, "anonymous", ""))

	known, anonymous := ns.Deployment("known", 1), ns.Deployment("anonymous", 1)
	trigger := headroom.Trigger(qpsPolicy, ns.Gauge("qps", 400))
	trigger.Metadata["enableTLS"] = "true"
	for _, w := range []*stack.Workload{anonymous, known} {
		trigger.AuthenticationRef = map[string]string{"name": w.Name}
		w.Scale(stack.ScaledObject{Min: 1, Max: 10}, trigger)
	}
	known.WaitFor(4)
	anonymous.Stays(1)

	list := func(flags ...string) error {
		_, err := stack.Run("", "grpcurl", append(flags, "-cacert", certs.CA, headroom.Address, "list")...)
		return err
	}
	ns.Must(list("-cert", certs.Cert, "-key", certs.Key))
	if list() == nil {
		t.Error("a client with no certificate was answered")
	}

	// New files from a new CA serve with no restart, and the old certificate no longer gets in.
	old := filepath.Join(ns.Dir, "old")
	ns.Must(os.Rename(certs.Dir, old))
	_, err = stack.NewCerts(certs.Dir)
	ns.Must(err)
	ns.Must(list("-cert", certs.Cert, "-key", certs.Key))
	if list("-cert", filepath.Join(old, "tls.crt"), "-key", filepath.Join(old, "tls.key")) == nil {
		t.Error("a client with the old CA's certificate was answered")
	}
}
