# Daily and weekly windows, with no metrics at all.
#
#   headroom explain -f examples/windows.yaml --replicas 4 --at 2027-06-15T11:28:00+08:00
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: canteen, namespace: shop}
spec:
  scaleTargetRef: {name: canteen}
  minReplicaCount: 2
  maxReplicaCount: 30
  triggers:
    - type: external
      metadata:
        scalerAddress: headroom.headroom.svc:9090
        policy: |
          timezone: Asia/Shanghai
          startup: 2m
          windows:
            - {name: daytime, start: "07:00", end: "22:00", min: 4}
            - {name: lunch, start: "11:30", end: "13:00", days: [Mon-Fri], except: [2027-10-01..2027-10-07], min: 16}
            - {name: friday-night, start: "18:00", end: "02:00", days: [Fri], min: 12, ramp: 30m}
            - {name: monthly-report, start: 0 2 1 * *, duration: 90m, min: 8}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: canteen, namespace: shop}
spec: # no replicas: the HPA owns the count
  selector: {matchLabels: {app: canteen}}
  template:
    metadata: {labels: {app: canteen}}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: canteen
          image: canteen # yours
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 5}
          lifecycle: {preStop: {sleep: {seconds: 10}}} # keep working until traffic has moved away
