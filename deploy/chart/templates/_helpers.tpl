{{- define "headroom.selector" -}}
app.kubernetes.io/name: headroom
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "headroom.labels" -}}
{{ include "headroom.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of an object in the release's namespace. */}}
{{- define "headroom.metadata" -}}
name: {{ .Release.Name }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "headroom.labels" . | nindent 2 }}
{{- end }}

{{- define "headroom.webhookMetadata" -}}
name: {{ .Release.Name }}-webhook
namespace: {{ .Release.Namespace }}
labels:
  {{- include "headroom.labels" . | nindent 2 }}
{{- end }}

{{- define "headroom.host" -}}
{{ .Release.Name }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "headroom.tlsSecret" -}}
{{ .Values.tls.secretName | default (printf "%s-tls" .Release.Name) }}
{{- end }}

{{- define "headroom.priorityClass" -}}
{{ .Values.priorityClass.name | default (ternary .Release.Name "" .Values.priorityClass.create) }}
{{- end }}

{{/*
A probe's handler, given the root and an HTTP path. A web config guards every path, and the kubelet has
no password and no client certificate; nor can its gRPC probe speak TLS. So take the best that is left.
*/}}
{{- define "headroom.probe" -}}
{{- $values := (first .).Values -}}
{{- if not $values.web.secretName -}}
httpGet: {path: {{ last . }}, port: http}
{{- else if not $values.tls.enabled -}}
grpc: {port: 9090}
{{- else -}}
tcpSocket: {port: grpc}
{{- end -}}
{{- end }}
