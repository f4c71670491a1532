apiVersion: descheduler/v1alpha1
kind: DeschedulerPolicy
strategies:
  RemoveFailedPods: {enabled: true, params: {failedPods: {reasons: ["café"]}}}
