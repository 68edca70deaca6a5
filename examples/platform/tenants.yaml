# Three tenants of headroom.yaml: one on a profile, and two that share a database.
#
#   headroom explain -f examples/platform/tenants.yaml --config examples/platform/headroom.yaml \
#     --set qps=4000 --set invoices=900000 --set invoices.arrivalRate=0 --set mail=900000 --set mail.arrivalRate=0
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: storefront, namespace: shop}
spec:
  scaleTargetRef: {name: storefront}
  minReplicaCount: 2
  maxReplicaCount: 100
  triggers:
    - type: external
      metadata: {scalerAddress: "headroom.headroom.svc:9090", profile: web}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: invoices, namespace: shop}
spec:
  scaleTargetRef: {name: invoices}
  minReplicaCount: 1
  maxReplicaCount: 40
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 0} # the policy's scaleDown waits instead, and delays no ceiling
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          scaleDown: {for: 5m}
          signals:
            - {name: invoices, backlog: {metric: queue}, arrivalRate: {metric: arrivals}, perReplica: 100, drainWithin: 10m}
          budgets: [{name: main-db, accesses: 3, connections: {perReplica: 10}}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: mail, namespace: shop}
spec:
  scaleTargetRef: {name: mail}
  minReplicaCount: 1
  maxReplicaCount: 40
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 0} # the policy's scaleDown waits instead, and delays no ceiling
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          scaleDown: {for: 5m}
          signals:
            - {name: mail, backlog: {metric: queue}, arrivalRate: {metric: arrivals}, perReplica: 100, drainWithin: 10m}
          budgets: [{name: main-db, accesses: 1, connections: {perReplica: 10}}]
