package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/headroom/headroom/e2e/stack"
)

var overrideKinds = []string{"Override", "ClusterOverride"}

// overrideIn returns an override that is named after a namespace, and reaches no other.
func overrideIn(ns *stack.Namespace, kind, spec string) string {
	if kind == "ClusterOverride" {
		spec += ", namespaces: [" + ns.Name + "]"
	}
	return fmt.Sprintf(`{apiVersion: headroom.headroom.github.io/v1alpha1, kind: %s,
  metadata: {name: %s, namespace: %[2]s}, spec: {until: %q, reason: test, %s}}`,
		kind, ns.Name, time.Now().Add(time.Hour).UTC().Format(time.RFC3339), spec)
}

// applyLeniently lets the API server drop unknown fields, as it does for Helm and most controllers.
func applyLeniently(document string, flags ...string) error {
	_, err := cluster.Kubectl("---\n"+document, append([]string{"apply", "--validate=false", "-f", "-"}, flags...)...)
	return err
}

func TestTheAPIServerAndValidateRefuseALimitThatSelectsNothing(t *testing.T) {
	t.Parallel()
	const accepted, mustSelect = "", "all: true"
	ns := cluster.Namespace(t)
	for spec, want := range map[string]string{
		"max: 2":                            mustSelect,
		"max: 0":                            mustSelect,
		"hold: all":                         mustSelect,
		"max: 2, all: false":                mustSelect,
		"max: 2, all: null":                 mustSelect,
		"max: 2, names: null":               mustSelect,
		"max: 2, name: [cart]":              mustSelect,
		"max: 2, selector: null":            mustSelect,
		"max: 2, selector: {}":              mustSelect,
		"max: 2, selector: {tier: web}":     mustSelect,
		"max: 2, names: []":                 "spec.names",
		"max: 2, names: ['']":               "spec.names[0]",
		"max: 2, names: ''":                 "spec.names",
		"max: 2, all: true, names: [cart]":  "keep one",
		"max: 2, all: true":                 accepted,
		"hold: all, all: true":              accepted,
		"max: 2, all: true, selector: {}":   accepted,
		"max: 2, all: false, names: [cart]": accepted,
		"factor: 2, min: 3":                 accepted,
		"hold: scaleDown":                   accepted,

		"max: 2, selector: {matchLabels: null}":                                      mustSelect,
		"max: 2, selector: {matchLabels: {}, matchExpressions: []}":                  mustSelect,
		"max: 2, selector: {matchLabels: {tier: null}}":                              mustSelect,
		"max: 2, selector: {matchLabel: {tier: web}}":                                mustSelect,
		"max: 2, selectors: {matchLabels: {tier: web}}":                              mustSelect,
		"max: 2, selector: {matchLabels: {tier: ''}}":                                "matchLabels.tier",
		"max: 2, selector: {matchExpressions: [{key: '', operator: DoesNotExist}]}":  "[0].key",
		"max: 2, selector: {matchExpressions: [{key: tier, operator: NotIn}]}":       "need values",
		"max: 2, selector: {matchExpressions: [{key: a, operator: In, values: []}]}": "need values",
		"max: 2, all: true, selector: {matchLabels: {tier: web}}":                    "keep one",
		"max: 2, selector: {matchLabels: {tier: web}}":                               accepted,
		"max: 2, selector: {matchExpressions: [{key: tier, operator: Exists}]}":      accepted,
	} {
		for _, kind := range overrideKinds {
			document := overrideIn(ns, kind, spec)
			refusal := applyLeniently(document, "--dry-run=server")
			if (refusal == nil) != (want == accepted) || !strings.Contains(fmt.Sprint(refusal), want) {
				t.Errorf("%s with %s: the API server says %v, want %q", kind, spec, refusal, want)
			}
			_, invalid := stack.Run(document, "headroom", "validate", "-f", "-")
			if (invalid == nil) != (want == accepted) {
				t.Errorf("%s with %s: validate says %v, want %q", kind, spec, invalid, want)
			}
		}
	}
}

func TestALimitCannotLoseItsNamesInAnEdit(t *testing.T) {
	t.Parallel()
	ns := cluster.Namespace(t)
	for _, kind := range overrideKinds {
		for _, before := range []string{"max: 2, names: [cart]", "max: 2, all: true", "min: 2"} {
			ns.Must(applyLeniently(overrideIn(ns, kind, before)))
			refusal := applyLeniently(overrideIn(ns, kind, "max: 2, names: null"))
			ns.Must(mentions(fmt.Sprint(refusal), "all: true"))
		}
		ns.Kubectl("delete", kind, ns.Name)
	}
}

func TestALimitStoredBeforeAnUpgradeStillActsAndCanBeEdited(t *testing.T) {
	// Not parallel: it replaces the cluster's CRDs.
	ns := cluster.Namespace(t)
	headroom, web := ns.Headroom(), ns.Deployment("web", 8)
	web.Scale(stack.ScaledObject{Min: 1, Max: 20}, headroom.Trigger(qpsPolicy, ns.Gauge("qps", 800)))
	override := []string{"override", "--kubeconfig", cluster.Kubeconfig}
	limitAll := slices.Concat(override, strings.Fields("--all --max 2 --for 1h --reason test -n "+ns.Name))

	upgrade := func() { ns.Kubectl("apply", "-f", stack.Repo("deploy/chart/crds")) }
	t.Cleanup(upgrade)
	ns.Kubectl("apply", "-f", stack.Repo("e2e/testdata/released-crds.yaml"))
	for _, kind := range overrideKinds {
		ns.Eventually(func() error { return applyLeniently(overrideIn(ns, kind, "max: 7")) })
	}
	_, err := stack.Run("", "headroom", limitAll...)
	ns.Must(mentions(fmt.Sprint(err), "older than this command", "kubectl apply"))

	upgrade()
	for _, kind := range overrideKinds {
		another := strings.Replace(overrideIn(ns, kind, "max: 7"), "name: ", "name: another-", 1)
		ns.Eventually(func() error {
			return mentions(fmt.Sprint(applyLeniently(another, "--dry-run=server")), "all: true")
		})
	}
	headroom.Kill()
	ns.Must(headroom.Start())
	web.WaitFor(7)
	ns.Must(applyLeniently(overrideIn(ns, "Override", "max: 5")))
	web.WaitFor(5)
	ns.Must(applyLeniently(overrideIn(ns, "ClusterOverride", "max: 4")))
	web.WaitFor(4)

	run(ns, "", append(override, "end", ns.Name, "-A")...)
	web.WaitFor(5)
	run(ns, "", append(override, "end", ns.Name, "-n", ns.Name)...)
	web.WaitFor(8)
	run(ns, "", limitAll...)
	web.WaitFor(2)
	went(t, web, 8, 7, 5, 4, 5, 8, 2)
}
