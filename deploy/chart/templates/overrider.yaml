# For people. Bind it in a namespace to allow Overrides there, or in the cluster to allow ClusterOverrides too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-overrider
  labels:
    {{- include "headroom.labels" . | nindent 4 }}
rules:
  - apiGroups: [headroom.headroom.github.io]
    resources: [overrides, clusteroverrides]
    verbs: [get, list, watch, create, update, patch, delete]
