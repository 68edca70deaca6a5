# headroom simulate -f forecast.yaml --prometheus URL --days 14 --goal 0.1%
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {name: web}
  minReplicaCount: 1
  maxReplicaCount: 1000
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          startup: 6m
          signals:
            - name: qps
              total: sum(rate(http_requests_total{app="web"}[1m]))
              perReplica: 100
              headroom: 10%
              forecast: true
