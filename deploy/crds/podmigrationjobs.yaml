# For clusters without Koordinator. Where Koordinator is installed, keep its own definition.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: podmigrationjobs.scheduling.koordinator.sh
spec:
  group: scheduling.koordinator.sh
  scope: Cluster
  names:
    kind: PodMigrationJob
    plural: podmigrationjobs
    singular: podmigrationjob
    shortNames: [pmj]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Namespace, type: string, jsonPath: .spec.podRef.namespace}
        - {name: Pod, type: string, jsonPath: .spec.podRef.name}
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Source, type: string, jsonPath: .status.sourceNodeName}
        - {name: Destination, type: string, jsonPath: .status.nodeName}
        - {name: Reason, type: string, jsonPath: .status.reason}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          description: Asks for one pod to be moved to another node.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [podRef]
              properties:
                podRef:
                  description: The pod. Its UID is filled in when the job starts, and no other pod is removed.
                  type: object
                  required: [namespace, name]
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    namespace: {type: string}
                    name: {type: string}
                    uid: {type: string}
                mode:
                  description: ReservationFirst secures the replacement's place before the pod goes.
                  type: string
                  enum: [ReservationFirst, EvictDirectly]
                ttl:
                  description: The job fails if it has not finished this long after its creation, such as 5m.
                  type: string
                  pattern: '^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h))+)$'
                paused:
                  description: Holds the job before the pod is removed. The TTL keeps running.
                  type: boolean
                deleteOptions:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    gracePeriodSeconds: {type: integer, format: int64, minimum: 0}
                    propagationPolicy: {type: string}
                reservationOptions:
                  description: The Reservation of a pod that koord-scheduler places.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                phase:
                  description: Set it to Aborted to call the job off.
                  type: string
                  enum: [Pending, Running, Succeeded, Failed, Aborted]
                status: {type: string, description: The latest step.}
                reason: {type: string}
                message: {type: string}
                sourceNodeName: {type: string}
                nodeName: {type: string, description: Where the replacement is expected or has landed.}
                podRef:
                  description: The replacement.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                conditions:
                  type: array
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
