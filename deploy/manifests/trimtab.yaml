# Generated from deploy/chart by generate.sh.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "trimtab"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "trimtab"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
data:
  policy.yaml: |
    apiVersion: descheduler/v1alpha2
    kind: DeschedulerPolicy
    profiles:
    - name: default
      pluginConfig:
      - args:
          podProtections:
            extraEnabled:
            - PodsWithPVC
        name: DefaultEvictor
      - name: RemovePodsViolatingNodeTaints
      - args:
          nodeAffinityType:
          - requiredDuringSchedulingIgnoredDuringExecution
        name: RemovePodsViolatingNodeAffinity
      - name: RemovePodsViolatingInterPodAntiAffinity
      - name: RemovePodsViolatingTopologySpreadConstraint
      - name: RemoveDuplicates
      - args:
          targetThresholds:
            cpu: 50
            memory: 50
            pods: 50
          thresholds:
            cpu: 20
            memory: 20
            pods: 20
        name: LowNodeUtilization
      plugins:
        balance:
          enabled:
          - RemovePodsViolatingTopologySpreadConstraint
          - RemoveDuplicates
          - LowNodeUtilization
        deschedule:
          enabled:
          - RemovePodsViolatingNodeTaints
          - RemovePodsViolatingNodeAffinity
          - RemovePodsViolatingInterPodAntiAffinity
  actors.yaml: |
    memory:
      name: trimtab-memory
      namespace: kube-system
---
# The agent keeps its back-offs here. Making it beforehand spares the agent the right to create ConfigMaps.
apiVersion: v1
kind: ConfigMap
metadata:
  name: "trimtab-memory"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "trimtab"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "trimtab"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "trimtab"
subjects:
  - kind: ServiceAccount
    name: "trimtab"
    namespace: "kube-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "trimtab-memory"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: ["trimtab-memory"]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "trimtab-lease"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
rules:
  - apiGroups: ["coordination.k8s.io"]
    resources: [leases]
    resourceNames: ["trimtab"]
    verbs: [get, watch, update]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "trimtab-memory"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "trimtab-memory"
subjects:
  - kind: ServiceAccount
    name: "trimtab"
    namespace: "kube-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "trimtab-lease"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "trimtab-lease"
subjects:
  - kind: ServiceAccount
    name: "trimtab"
    namespace: "kube-system"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "trimtab"
  namespace: "kube-system"
  labels:
    app.kubernetes.io/instance: trimtab
    app.kubernetes.io/name: trimtab
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: "trimtab"
      app.kubernetes.io/instance: "trimtab"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: trimtab
        app.kubernetes.io/name: trimtab
      annotations:
        checksum/actor-config: ed5898913a78f27623da8c0da5dcfe34eea9d8d308bc879d089b69a0ac4a680b
    spec:
      serviceAccountName: "trimtab"
      priorityClassName: system-cluster-critical
      containers:
        - name: trimtab
          image: "trimtab:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - --policy-config-file=/policy-dir/policy.yaml
            - --actor-config=/policy-dir/actors.yaml
            - "--descheduling-interval=5m"
            - --leader-elect=true
            - "--leader-elect-resource-name=trimtab"
            - "--leader-elect-resource-namespace=kube-system"
            - "--leader-elect-lease-duration=15s"
            - "--leader-elect-renew-deadline=10s"
            - "--leader-elect-retry-period=2s"
          command:
          - /bin/descheduler
          livenessProbe:
            httpGet:
              path: /healthz
              port: 10258
              scheme: HTTPS
            initialDelaySeconds: 5
            periodSeconds: 20
            timeoutSeconds: 5
          ports:
          - containerPort: 10258
            name: https
          readinessProbe:
            httpGet:
              path: /readyz
              port: 10258
              scheme: HTTPS
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 1000
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: policy
              mountPath: /policy-dir
              readOnly: true
      volumes:
        - name: policy
          configMap:
            name: "trimtab"
