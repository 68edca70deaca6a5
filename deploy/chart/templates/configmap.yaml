apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "headroom.metadata" . | nindent 2 }}
data:
  headroom.yaml: |
    {{- $config := .Values.config }}
    {{- /* Helm merges the default source into a config that gives prometheus in its place. */}}
    {{- if and $config.prometheus (eq (toJson $config.sources) `[{"name":"prometheus","url":"http://prometheus-operated.monitoring.svc:9090"}]`) }}
    {{- $config = omit $config "sources" }}
    {{- end }}
    {{- toYaml $config | nindent 4 }}
