# A promo every 11 November. Its traffic arrives in 90 seconds and a pod takes six minutes, so the floor opens early.
#
#   headroom explain -f examples/promo.yaml --set qps=1800 --replicas 26 --at 2027-11-11T19:55:00+08:00
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: checkout, namespace: shop}
spec:
  scaleTargetRef: {name: checkout}
  minReplicaCount: 2
  maxReplicaCount: 100
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          timezone: Asia/Shanghai
          startup: 6m
          signals:
            - name: qps
              total:
                query: sum(rate(http_requests_total{namespace="shop", app="checkout"}[1m]))
                freshness: http_requests_total{namespace="shop", app="checkout"} # notices pods that are not scraped
              perReplica: 100
              headroom: 30%
          windows:
            - name: double-11
              start: 0 20 11 11 * # or once: 2027-11-11 20:00
              duration: 3h
              expect: {qps: 4000}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: checkout, namespace: shop}
spec: # no replicas: the HPA owns the count
  selector: {matchLabels: {app: checkout}}
  template:
    metadata: {labels: {app: checkout}}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: checkout
          image: checkout # yours
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 5}
          lifecycle: {preStop: {sleep: {seconds: 10}}} # keep working until traffic has moved away
