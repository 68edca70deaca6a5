apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: cart, namespace: shop, labels: {tier: web}}
spec:
  scaleTargetRef: {name: cart}
  minReplicaCount: 1
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: "signals: [{name: qps, total: 1000, perReplica: 100}]"
---
apiVersion: headroom.headroom.github.io/v1alpha1
kind: Override
metadata: {name: more, namespace: shop}
spec:
  selector: {matchLabels: {tier: web}}
  until: 2027-11-11T05:00:00Z
  reason: payment provider is retrying
  factor: 1.5
  hold: scaleDown
  min: 12
---
apiVersion: headroom.headroom.github.io/v1alpha1
kind: ClusterOverride
metadata: {name: less}
spec:
  namespaces: [shop]
  names: [cart]
  selector: {matchExpressions: [{key: tier, operator: In, values: [web]}]}
  until: 2027-11-11T04:00:00Z
  reason: the database is failing over
  max: 14
---
apiVersion: headroom.headroom.github.io/v1alpha1
kind: Override
metadata: {name: everything, namespace: shop}
spec:
  until: 2027-11-11T03:00:00Z
  reason: nobody moves
  hold: all
