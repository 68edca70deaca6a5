# Made from deploy/chart by `make manifests`.
apiVersion: v1
kind: Namespace
metadata:
  name: headroom
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Source: headroom/crds/clusteroverrides.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusteroverrides.headroom.headroom.github.io
spec:
  group: headroom.headroom.github.io
  scope: Cluster
  names: {kind: ClusterOverride, plural: clusteroverrides, singular: clusteroverride}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Until, type: string, jsonPath: .spec.until}
        - {name: Factor, type: number, jsonPath: .spec.factor}
        - {name: Min, type: integer, jsonPath: .spec.min}
        - {name: Max, type: integer, jsonPath: .spec.max}
        - {name: Hold, type: string, jsonPath: .spec.hold}
        - {name: Reason, type: string, jsonPath: .spec.reason}
      schema:
        openAPIV3Schema:
          description: A temporary change to the replicas that headroom asks for, in every namespace.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [until, reason]
              x-kubernetes-validations:
                - rule: has(self.factor) || has(self.min) || has(self.max) || has(self.hold)
                  message: does nothing; give it factor, min, max or hold
                - rule: "!has(self.min) || !has(self.max) || self.min <= self.max"
                  message: max is under min; swap them
                # The API server drops empty and misspelled fields, and what is left would select everything.
                # The rule's second half lets one that was stored without a selection be edited.
                - optionalOldSelf: true
                  rule: >-
                    !has(self.max) && self.?hold.orValue('') != 'all'
                    || self.?all.orValue(false)
                    || has(self.names)
                    || size(self.?selector.?matchLabels.orValue({})) > 0
                    || size(self.?selector.?matchExpressions.orValue([])) > 0
                    || oldSelf.hasValue()
                    && (oldSelf.?max.hasValue() || oldSelf.?hold.orValue('') == 'all')
                    && !oldSelf.?all.orValue(false)
                    && !oldSelf.?names.hasValue()
                    && size(oldSelf.?selector.?matchLabels.orValue({})) == 0
                    && size(oldSelf.?selector.?matchExpressions.orValue([])) == 0
                  message: >-
                    max and hold: all must say which objects they limit;
                    give names, a selector that is not empty, or all: true
                - rule: >-
                    !self.?all.orValue(false)
                    || !has(self.names)
                    && size(self.?selector.?matchLabels.orValue({})) == 0
                    && size(self.?selector.?matchExpressions.orValue([])) == 0
                  message: "all: true cannot be used with names or a selector; keep one"
              properties:
                until:
                  description: When it ends. headroom ends it seven days after its creation at the latest.
                  type: string
                  format: date-time
                  pattern: '^[0-9-]+T[0-9:.]+(Z|[+-][0-9:]+)$'
                reason: {description: "Why, for whoever sees it.", type: string, pattern: '\S', maxLength: 500}
                factor: {description: Multiplies what load and floors ask for., type: number, minimum: 1, maximum: 100}
                min: {description: A floor that beats a window's ceiling., type: integer, minimum: 1, maximum: 1000000}
                max: {description: A ceiling that beats every floor., type: integer, minimum: 0, maximum: 1000000}
                hold: {description: "Keeps the count from falling, or from moving.", type: string, enum: [scaleDown, all]}
                namespaces:
                  description: The namespaces that it reaches. Without it, all.
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items: {type: string, pattern: '^[a-z0-9-]+$', maxLength: 63}
                all:
                  description: "Selects every ScaledObject. max and hold: all need this, names or a selector."
                  type: boolean
                names:
                  description: The names of ScaledObjects. With neither names nor a selector, it applies to all.
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items: {type: string, pattern: '^[a-z0-9.-]+$', maxLength: 253}
                selector:
                  description: Selects ScaledObjects by their labels.
                  type: object
                  properties:
                    matchLabels: {type: object, maxProperties: 32, additionalProperties: {type: string, minLength: 1, maxLength: 63}}
                    matchExpressions:
                      type: array
                      maxItems: 32
                      items:
                        type: object
                        required: [key, operator]
                        x-kubernetes-validations:
                          - rule: (self.operator in ['In', 'NotIn']) == (size(self.?values.orValue([])) > 0)
                            message: In and NotIn need values, and Exists and DoesNotExist take none
                        properties:
                          key: {type: string, minLength: 1}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, maxItems: 1000, items: {type: string, minLength: 1, maxLength: 63}}

---
# Source: headroom/crds/overrides.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: overrides.headroom.headroom.github.io
spec:
  group: headroom.headroom.github.io
  scope: Namespaced
  names: {kind: Override, plural: overrides, singular: override}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Until, type: string, jsonPath: .spec.until}
        - {name: Factor, type: number, jsonPath: .spec.factor}
        - {name: Min, type: integer, jsonPath: .spec.min}
        - {name: Max, type: integer, jsonPath: .spec.max}
        - {name: Hold, type: string, jsonPath: .spec.hold}
        - {name: Reason, type: string, jsonPath: .spec.reason}
      schema:
        openAPIV3Schema:
          description: A temporary change to the replicas that headroom asks for, in its namespace.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [until, reason]
              x-kubernetes-validations:
                - rule: has(self.factor) || has(self.min) || has(self.max) || has(self.hold)
                  message: does nothing; give it factor, min, max or hold
                - rule: "!has(self.min) || !has(self.max) || self.min <= self.max"
                  message: max is under min; swap them
                # The API server drops empty and misspelled fields, and what is left would select everything.
                # The rule's second half lets one that was stored without a selection be edited.
                - optionalOldSelf: true
                  rule: >-
                    !has(self.max) && self.?hold.orValue('') != 'all'
                    || self.?all.orValue(false)
                    || has(self.names)
                    || size(self.?selector.?matchLabels.orValue({})) > 0
                    || size(self.?selector.?matchExpressions.orValue([])) > 0
                    || oldSelf.hasValue()
                    && (oldSelf.?max.hasValue() || oldSelf.?hold.orValue('') == 'all')
                    && !oldSelf.?all.orValue(false)
                    && !oldSelf.?names.hasValue()
                    && size(oldSelf.?selector.?matchLabels.orValue({})) == 0
                    && size(oldSelf.?selector.?matchExpressions.orValue([])) == 0
                  message: >-
                    max and hold: all must say which objects they limit;
                    give names, a selector that is not empty, or all: true
                - rule: >-
                    !self.?all.orValue(false)
                    || !has(self.names)
                    && size(self.?selector.?matchLabels.orValue({})) == 0
                    && size(self.?selector.?matchExpressions.orValue([])) == 0
                  message: "all: true cannot be used with names or a selector; keep one"
              properties:
                until:
                  description: When it ends. headroom ends it seven days after its creation at the latest.
                  type: string
                  format: date-time
                  pattern: '^[0-9-]+T[0-9:.]+(Z|[+-][0-9:]+)$'
                reason: {description: "Why, for whoever sees it.", type: string, pattern: '\S', maxLength: 500}
                factor: {description: Multiplies what load and floors ask for., type: number, minimum: 1, maximum: 100}
                min: {description: A floor that beats a window's ceiling., type: integer, minimum: 1, maximum: 1000000}
                max: {description: A ceiling that beats every floor., type: integer, minimum: 0, maximum: 1000000}
                hold: {description: "Keeps the count from falling, or from moving.", type: string, enum: [scaleDown, all]}
                all:
                  description: "Selects every ScaledObject. max and hold: all need this, names or a selector."
                  type: boolean
                names:
                  description: The names of ScaledObjects. With neither names nor a selector, it applies to all.
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items: {type: string, pattern: '^[a-z0-9.-]+$', maxLength: 253}
                selector:
                  description: Selects ScaledObjects by their labels.
                  type: object
                  properties:
                    matchLabels: {type: object, maxProperties: 32, additionalProperties: {type: string, minLength: 1, maxLength: 63}}
                    matchExpressions:
                      type: array
                      maxItems: 32
                      items:
                        type: object
                        required: [key, operator]
                        x-kubernetes-validations:
                          - rule: (self.operator in ['In', 'NotIn']) == (size(self.?values.orValue([])) > 0)
                            message: In and NotIn need values, and Exists and DoesNotExist take none
                        properties:
                          key: {type: string, minLength: 1}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, maxItems: 1000, items: {type: string, minLength: 1, maxLength: 63}}

---
# Source: headroom/templates/priorityclass.yaml
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
value: 1000000
description: Keeps headroom running when the workloads that it scales fill the cluster.

---
# Source: headroom/templates/networkpolicy.yaml
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: headroom
  namespace: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: headroom
      app.kubernetes.io/instance: headroom
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: grpc}]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: "keda"
        # Standbys forward calls to the leader.
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: headroom
              app.kubernetes.io/instance: headroom
    - ports: [{port: http}]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring

---
# Source: headroom/templates/disruptionbudget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: headroom
  namespace: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: headroom
      app.kubernetes.io/instance: headroom

---
# Source: headroom/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: headroom
  namespace: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
---
# Source: headroom/templates/configmap.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: headroom
  namespace: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
data:
  headroom.yaml: |
    sources:
    - name: prometheus
      url: http://prometheus-operated.monitoring.svc:9090

---
# Source: headroom/templates/overrider.yaml
# For people. Bind it in a namespace to allow Overrides there, or in the cluster to allow ClusterOverrides too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headroom-overrider
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [headroom.headroom.github.io]
    resources: [overrides, clusteroverrides]
    verbs: [get, list, watch, create, update, patch, delete]

---
# Source: headroom/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
rules:
  - {apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list, watch]}
  - {apiGroups: [headroom.headroom.github.io], resources: [overrides, clusteroverrides], verbs: [list, watch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [deployments, replicasets, statefulsets], verbs: [list, watch]}
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [list, watch]}
  # A custom kind's definition says where it keeps its replica counts.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get]}
  # Replicas agree through Events on which of them sends a notification.
  - {apiGroups: [""], resources: [events], verbs: [create, get, list, update]}
---
# Source: headroom/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: headroom}
subjects:
  - {kind: ServiceAccount, name: headroom, namespace: headroom}
---
# Source: headroom/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: headroom
  namespace: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
rules:
  # The leader holds a Lease, and saves its state in ConfigMaps. RBAC cannot limit create by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update], resourceNames: ["headroom"]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create]}
  # The state has at most 32 parts. Naming them keeps headroom from changing its own config.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, update]
    resourceNames:
      - headroom-state-0
      - headroom-state-1
      - headroom-state-2
      - headroom-state-3
      - headroom-state-4
      - headroom-state-5
      - headroom-state-6
      - headroom-state-7
      - headroom-state-8
      - headroom-state-9
      - headroom-state-10
      - headroom-state-11
      - headroom-state-12
      - headroom-state-13
      - headroom-state-14
      - headroom-state-15
      - headroom-state-16
      - headroom-state-17
      - headroom-state-18
      - headroom-state-19
      - headroom-state-20
      - headroom-state-21
      - headroom-state-22
      - headroom-state-23
      - headroom-state-24
      - headroom-state-25
      - headroom-state-26
      - headroom-state-27
      - headroom-state-28
      - headroom-state-29
      - headroom-state-30
      - headroom-state-31
---
# Source: headroom/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: headroom
  namespace: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: headroom}
subjects:
  - {kind: ServiceAccount, name: headroom, namespace: headroom}

---
# Source: headroom/templates/service.yaml
# Every replica is behind it: the leader answers, and the standbys forward to the leader.
apiVersion: v1
kind: Service
metadata:
  name: headroom
  namespace: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
  ports:
    - {name: grpc, port: 9090, targetPort: grpc}
    - {name: http, port: 8080, targetPort: http}

---
# Source: headroom/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: headroom
  namespace: headroom
  labels:
    app.kubernetes.io/name: headroom
    app.kubernetes.io/instance: headroom
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 3
  minReadySeconds: 10
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      app.kubernetes.io/name: headroom
      app.kubernetes.io/instance: headroom
  template:
    metadata:
      labels:
        app.kubernetes.io/name: headroom
        app.kubernetes.io/instance: headroom
        app.kubernetes.io/version: "0.1.0"
    spec:
      serviceAccountName: headroom
      priorityClassName: headroom
      # A Service named headroom would otherwise set variables that begin with HEADROOM_, as settings do.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: headroom
              app.kubernetes.io/instance: headroom
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: headroom
              app.kubernetes.io/instance: headroom
      containers:
        - name: headroom
          image: "headroom:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --config=/etc/headroom/config/headroom.yaml
          env:
            # Near its limit Go then collects more often, where it would otherwise grow and be killed.
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
            # For the leader election. These are not flags, which an image from before the election would refuse.
            - name: HEADROOM_STATE_NAME
              value: "headroom"
            - name: HEADROOM_POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports:
            - {name: grpc, containerPort: 9090}
            - {name: http, containerPort: 8080}
          # Five minutes to list a large cluster's pods.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          # Leave the Service before closing KEDA's connection, so that its next one reaches another replica.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Whole folders: the kubelet never updates a file that is mounted by subPath.
          volumeMounts:
            - {name: config, mountPath: /etc/headroom/config, readOnly: true}
      volumes:
        - {name: config, configMap: {name: headroom}}
