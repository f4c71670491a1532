apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: retire
    pluginConfig:
      - name: LeavePool
        args: {pool: old}
    plugins:
      balance: {enabled: [LeavePool]}
      filter: {enabled: [KeepPrimaries]}
