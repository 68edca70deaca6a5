# headroom simulate -f backlog.yaml --set orders=240000 --set orders.arrivalRate=800 --set orders-db.poison=10%
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: orders, namespace: shop}
spec:
  scaleTargetRef: {name: orders}
  minReplicaCount: 1
  maxReplicaCount: 100
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 0}
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          startup: 0s # for this rehearsal; in a cluster, give the real time or leave it out
          scaleDown: {for: 5m}
          signals:
            - name: orders
              backlog: sum(kafka_consumergroup_lag{consumergroup="orders"})
              arrivalRate: sum(rate(kafka_topic_partition_current_offset{topic="orders"}[1m]))
              perReplica: 100
              drainWithin: 10m
          budgets:
            - name: orders-db
              capacity: 3600
              accesses: 3
              classes:
                - name: poison
                  share: sum(rate(orders_failed_total[5m])) / sum(rate(orders_total[5m]))
                  factor: 3
