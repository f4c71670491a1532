apiVersion: v1
kind: ConfigMap
metadata: {name: policy}
data:
  policy.yaml: |
    apiVersion: descheduler/v1alpha1
    kind: DeschedulerPolicy
    strategies:
      RemoveDuplicates: {enabled: true, params: {namespaces: {exclude: [kube-system]}}}
