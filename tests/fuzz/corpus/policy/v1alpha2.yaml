apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
nodeSelector: pool in (a,b)
maxNoOfPodsToEvictPerNode: 3
profiles:
  - name: all
    pluginConfig:
      - {name: DefaultEvictor, args: {minPodAge: 5m, labelSelector: &web {matchLabels: {app: web}}}}
      - {name: LowNodeUtilization, args: {thresholds: {cpu: 20}, targetThresholds: {cpu: 50}}}
      - {name: PodLifeTime, args: {maxPodLifeTimeSeconds: 60, states: [Pending], labelSelector: *web}}
    plugins: {balance: {enabled: [LowNodeUtilization]}, deschedule: {enabled: [PodLifeTime]}}
