{{- if eq (include "trimtab.kind" .) "Deployment" }}
{{- if or .Values.service.enabled .Values.serviceMonitor.enabled }}
---
apiVersion: v1
kind: Service
{{ include "trimtab.metadata" (dict "root" .) }}
spec:
  clusterIP: None
  # An agent that is not ready is the one whose metrics matter most.
  publishNotReadyAddresses: true
  {{- include "trimtab.pick" (dict "from" .Values.service "keys" (list "ipFamilyPolicy" "ipFamilies")) | nindent 2 }}
  selector:
    {{- include "trimtab.selectorLabels" . | nindent 4 }}
  ports:
    - name: http-metrics
      port: {{ (first .Values.ports).containerPort }}
{{- end }}
{{- with .Values.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: {{ .apiVersion }}
kind: ServiceMonitor
{{ include "trimtab.metadata" (dict "root" $ "namespace" .namespace "labels" .additionalLabels) }}
spec:
  namespaceSelector:
    matchNames: [{{ include "trimtab.namespace" $ | quote }}]
  selector:
    matchLabels:
      {{- include "trimtab.selectorLabels" $ | nindent 6 }}
  endpoints:
    - port: http-metrics
      scheme: https
      tlsConfig:
        {{- include "trimtab.pick" (dict "from" . "keys" (list "insecureSkipVerify" "serverName")) | nindent 8 }}
      {{- include "trimtab.pick" (dict "from" . "keys" (list "interval" "honorLabels" "metricRelabelings" "relabelings")) | nindent 6 }}
{{- end }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "trimtab.metadata" (dict "root" . "labels" .Values.prometheusRule.additionalLabels) }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "trimtab.metadata" (dict "root" . "name" (printf "%s-dashboard" (include "trimtab.fullname" .)) "labels" .Values.dashboard.labels) }}
data:
  trimtab.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
{{- end }}
