# A first policy for a service that has always run 30 replicas at 500 qps each. It aims at 450, keeps 70% of
# the old fleet, grows after a minute, and shrinks only after an hour.
#
#   headroom explain -f examples/cautious-start.yaml --set qps=15000 --replicas 30
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: cart, namespace: shop}
spec:
  scaleTargetRef: {name: cart}
  minReplicaCount: 21
  maxReplicaCount: 60
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 0} # the policy's scaleDown waits instead, and delays no ceiling
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          scaleUp: {for: 1m}
          scaleDown: {for: 60m}
          signals:
            - name: qps
              total:
                query: sum(rate(http_requests_total{namespace="shop", app="cart"}[1m]))
                freshness: http_requests_total{namespace="shop", app="cart"} # notices pods that are not scraped
              perReplica: 500
              headroom: 10%
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: shop}
spec: # no replicas: the HPA owns the count
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: cart
          image: cart # yours
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 5}
          lifecycle: {preStop: {sleep: {seconds: 10}}} # keep working until traffic has moved away
