{{- if eq (include "trimtab.kind" .) "Deployment" }}
{{- if and (gt (int .Values.replicas) 1) (not (include "trimtab.lease" .)) }}
{{- fail "more than one replica needs leaderElection.enabled" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
{{ include "trimtab.metadata" (dict "root" . "annotations" .Values.deploymentAnnotations) }}
spec:
  replicas: {{ int .Values.replicas }}
  {{- if not (include "trimtab.lease" .) }}
  strategy:
    type: Recreate
  {{- end }}
  selector:
    matchLabels:
      {{- include "trimtab.selectorLabels" . | nindent 6 }}
  template:
    {{- include "trimtab.pod" . | nindent 4 }}
{{- else }}
apiVersion: batch/v1
kind: CronJob
{{ include "trimtab.metadata" (dict "root" . "labels" .Values.cronJobLabels "annotations" .Values.cronJobAnnotations) }}
spec:
  schedule: {{ .Values.schedule | default "*/2 * * * *" | quote }}
  concurrencyPolicy: Forbid
  {{- include "trimtab.pick" (dict "from" .Values "keys" (list "suspend" "timeZone" "startingDeadlineSeconds" "successfulJobsHistoryLimit" "failedJobsHistoryLimit")) | nindent 2 }}
  jobTemplate:
    metadata:
      labels: {{ .Values.jobLabels | default dict | toJson }}
      annotations: {{ .Values.jobAnnotations | default dict | toJson }}
    spec:
      {{- include "trimtab.pick" (dict "from" .Values "keys" (list "activeDeadlineSeconds" "ttlSecondsAfterFinished")) | nindent 6 }}
      template:
        {{- include "trimtab.pod" . | nindent 8 }}
{{- end }}
