# headroom simulate -f goal.yaml --prometheus URL --days 14
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {name: web}
  minReplicaCount: 1
  maxReplicaCount: 1000
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 0} # headroom chooses how long to keep replicas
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
              maxUnserved: 0.1%
