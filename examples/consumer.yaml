# A consumer whose poison messages are tried three times. It runs on numbers alone; in production, each
# of the three marked figures is a query.
#
#   headroom explain -f examples/consumer.yaml --replicas 8 --set orders-db.poison=10%
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders, namespace: shop}
spec:
  scaleTargetRef: {name: orders}
  minReplicaCount: 1
  maxReplicaCount: 50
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
            - name: orders
              backlog: 240000  # sum(queue_depth{queue="orders"})
              arrivalRate: 800 # sum(rate(queue_published_total{queue="orders"}[1m]))
              perReplica: 100
              drainWithin: 10m
          budgets:
            - name: orders-db
              capacity: 3600
              accesses: 3
              classes:
                - name: poison
                  share: 2% # sum(rate(orders_poisoned_total[5m])) / sum(rate(orders_total[5m]))
                  factor: 3
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders, namespace: shop}
spec: # no replicas: the HPA owns the count
  selector: {matchLabels: {app: orders}}
  template:
    metadata: {labels: {app: orders}}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: orders
          image: orders # yours
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 5}
          lifecycle: {preStop: {sleep: {seconds: 10}}} # keep working until traffic has moved away
