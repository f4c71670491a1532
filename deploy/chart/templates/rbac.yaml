{{- /* A Role or ClusterRole of `rules` with its binding. Takes what trimtab.metadata takes. */ -}}
{{- define "trimtab.grant" }}
{{- $kind := .global | empty | ternary "Role" "ClusterRole" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "trimtab.metadata" . }}
rules:
  {{- .rules | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "trimtab.metadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "trimtab.serviceAccount" .root | quote }}
    namespace: {{ include "trimtab.namespace" .root | quote }}
{{- end }}

{{- /* Prints "true" if `setting` is true, or is auto and the right is `needed`. */ -}}
{{- define "trimtab.grants" }}
{{- if or (eq (toString .setting) "true") (and (eq (toString .setting) "auto") .needed) }}true{{ end }}
{{- end }}

{{- define "trimtab.clusterRules" }}
{{- $policy := include "trimtab.policy" . | lower }}
{{- $balancers := include "trimtab.balancers" . }}
{{- $evictor := (include "trimtab.actorConfig" . | fromYaml).evictor | default dict }}
{{- $measures := or (regexMatch "loadaware|lownodeload" $balancers) (and (contains "lownodeutilization" $balancers) (contains "metricsutilization:" $policy)) }}
{{- $steers := or $measures (regexMatch "highnodeutilization|makeroom|custompriority|fragmentationaware|scaledownbinpack" $balancers) }}
- apiGroups: [""]
  resources: [pods, nodes, namespaces, services, replicationcontrollers, persistentvolumeclaims, persistentvolumes]
  verbs: [list, watch]
- apiGroups: [apps]
  resources: [deployments, replicasets, statefulsets]
  verbs: [list, watch]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, watch]
- apiGroups: [storage.k8s.io]
  resources: [storageclasses, csinodes]
  verbs: [list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
{{- if include "trimtab.grants" (dict "setting" .Values.rbac.patchNodes "needed" (and $steers (ne (toString $evictor.steering) "false"))) }}
- apiGroups: [""]
  resources: [nodes]
  verbs: [get, patch]
{{- end }}
{{- if include "trimtab.grants" (dict "setting" .Values.rbac.patchPods "needed" (or (eq (toString $evictor.surge) "true") (contains "evictionpolicy: softeviction" $policy) (contains "name: scaledownbinpack" $policy))) }}
- apiGroups: [""]
  resources: [pods]
  verbs: [patch]
{{- end }}
{{- if contains "evictionpolicy: delete" $policy }}
- apiGroups: [""]
  resources: [pods]
  verbs: [delete]
{{- end }}
{{- if contains "makeroom" $balancers }}
# Autoscalers say in Events that a node is coming for a pod.
- apiGroups: [""]
  resources: [events]
  verbs: [list, watch]
{{- end }}
{{- if and $measures (regexMatch "kubernetesmetrics|metricscollector|prometheus_adaptor" $policy) }}
- apiGroups: [metrics.k8s.io]
  resources: [nodes, pods]
  verbs: [list]
{{- end }}
{{- if and $measures (contains "prometheus_adaptor" $policy) }}
- apiGroups: [custom.metrics.k8s.io]
  resources: ["*"]
  verbs: [get, list]
{{- end }}
{{- if contains "kind: deschedulerconfiguration" $policy }}
- apiGroups: [scheduling.koordinator.sh]
  resources: [podmigrationjobs]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [scheduling.koordinator.sh]
  resources: [podmigrationjobs/status]
  verbs: [patch]
- apiGroups: [scheduling.koordinator.sh]
  resources: [reservations]
  verbs: [list, watch, create, delete]
# A Reservation copies its pod.
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
{{- end }}
{{- if contains "lownodeload" $balancers }}
- apiGroups: [slo.koordinator.sh]
  resources: [nodemetrics]
  verbs: [list, watch]
{{- end }}
{{- end }}

{{- define "trimtab.namedRule" }}
- apiGroups: [{{ .group | quote }}]
  resources: [{{ .resource }}]
  resourceNames: [{{ .name | quote }}]
  verbs: [{{ .verbs }}]
{{- end }}

{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
{{ include "trimtab.metadata" (dict "root" . "name" (include "trimtab.serviceAccount" .) "annotations" .Values.serviceAccount.annotations) }}
{{ include "trimtab.pick" (dict "from" .Values.serviceAccount "keys" (list "automountServiceAccountToken")) }}
{{- end }}

{{- if .Values.rbac.create }}
{{- $name := include "trimtab.fullname" . }}
{{- include "trimtab.grant" (dict "root" . "global" true "name" $name "rules" (include "trimtab.clusterRules" .)) }}

{{- with (include "trimtab.actorConfig" . | fromYaml).memory }}
{{- $rules := include "trimtab.namedRule" (dict "group" "" "resource" "configmaps" "name" .name "verbs" "get, patch") }}
{{- include "trimtab.grant" (dict "root" $ "name" (printf "%s-memory" $name) "namespace" .namespace "rules" $rules) }}
{{- end }}

{{- with include "trimtab.lease" . | fromYaml }}
{{- $rules := include "trimtab.namedRule" (dict "group" "coordination.k8s.io" "resource" "leases" "name" .name "verbs" "get, watch, update") }}
{{- $rules = print $rules "\n- apiGroups: [coordination.k8s.io]\n  resources: [leases]\n  verbs: [create]" }}
{{- include "trimtab.grant" (dict "root" $ "name" (printf "%s-lease" $name) "namespace" .namespace "rules" $rules) }}
{{- end }}

{{- range (include "trimtab.policy" . | fromYaml).metricsProviders }}
{{- with ((.prometheus | default dict).authToken | default dict).secretReference }}
{{- $rules := include "trimtab.namedRule" (dict "group" "" "resource" "secrets" "name" .name "verbs" "get") }}
{{- include "trimtab.grant" (dict "root" $ "name" (printf "%s-token" $name) "namespace" .namespace "rules" $rules) }}
{{- end }}
{{- end }}
{{- end }}
