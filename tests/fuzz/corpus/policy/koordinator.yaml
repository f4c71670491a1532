apiVersion: descheduler/v1alpha2
kind: DeschedulerConfiguration
deschedulingInterval: 10s
profiles:
  - name: load
    plugins: {balance: {enabled: [{name: LowNodeLoad}]}}
    pluginConfig:
      - {name: LowNodeLoad, args: {lowThresholds: {cpu: 20}, highThresholds: {cpu: 60}}}
      - {name: MigrationController, args: {maxMigratingPerWorkload: 10%}}
