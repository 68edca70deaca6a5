# headroom preflight --window double-11 -f preflight.yaml --at 2027-11-01T00:00:00Z
# Do not apply this file: all but the ScaledObject stand for what a cluster already has.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: cart, namespace: shop}
spec:
  scaleTargetRef: {name: cart}
  minReplicaCount: 4
  maxReplicaCount: 100
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          startup: 4m
          windows:
            - {name: double-11, start: 2027-11-11 00:00, duration: 2h, min: 40, rampDown: 30m}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cart, namespace: shop}
spec:
  replicas: 4
  selector: {matchLabels: {app: cart}}
  template:
    metadata: {labels: {app: cart}}
    spec:
      containers:
        - {name: cart, image: "cart:7", resources: {requests: {cpu: "2", memory: 4Gi}}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team, namespace: shop}
spec: {hard: {requests.cpu: "60"}}
status: {used: {requests.cpu: "8"}}
---
apiVersion: v1
kind: Node
metadata: {name: node-1}
status: {allocatable: {cpu: "64", memory: 256Gi, pods: "110"}}
