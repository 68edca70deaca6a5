# Requests per second set the count. If latency climbs anyway, the guard adds a quarter at a time.
#
#   headroom explain -f examples/qps-with-p99-guard.yaml --set qps=4200 --set p99=0.9 --replicas 12
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: search, namespace: shop}
spec:
  scaleTargetRef: {name: search}
  minReplicaCount: 3
  maxReplicaCount: 60
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          signals:
            - name: qps
              total:
                query: sum(rate(http_requests_total{namespace="shop", app="search"}[1m]))
                freshness: http_requests_total{namespace="shop", app="search"}
              perReplica: 500
              headroom: 30%
            - name: p99
              level:
                query: histogram_quantile(0.99, sum by (le) (rate(http_request_duration_seconds_bucket{namespace="shop", app="search"}[2m])))
                onEmpty: zero # no requests, no latency
              above: 0.4
              step: 25%
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search, namespace: shop}
spec: # no replicas: the HPA owns the count
  selector: {matchLabels: {app: search}}
  template:
    metadata: {labels: {app: search}}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: search
          image: search # yours
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 5}
          lifecycle: {preStop: {sleep: {seconds: 10}}} # keep working until traffic has moved away
