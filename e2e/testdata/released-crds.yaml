# The CRDs as they were released. Nothing here may be changed to make a test pass.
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
                        properties:
                          key: {type: string}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, maxItems: 1000, items: {type: string, minLength: 1, maxLength: 63}}
---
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
                        properties:
                          key: {type: string}
                          operator: {type: string, enum: [In, NotIn, Exists, DoesNotExist]}
                          values: {type: array, maxItems: 1000, items: {type: string, minLength: 1, maxLength: 63}}
