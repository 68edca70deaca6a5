# An object that gives every JSON field and every metric a value.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders, namespace: shop}
spec:
  scaleTargetRef: {name: orders}
  minReplicaCount: 1
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom:9090
        policy: |
          shadow: true
          startup: 1m
          signals:
            - {name: qps, total: 400, perReplica: 100}
            - {name: orders, backlog: 240000, arrivalRate: 800, perReplica: 100, drainWithin: 10m}
          windows:
            - {name: lunch, start: "11:00", end: "13:00", min: 4, max: 90}
          budgets:
            - {name: db, capacity: 3300, accesses: 3, signal: orders, connections: {max: 200, perReplica: 5}}
