apiVersion: v2
name: trimtab
description: An event-driven Kubernetes descheduler that evicts a pod only when it knows where the pod will land
version: 0.1.0
appVersion: 0.1.0
