# As `kubectl get nodes,pods,pdb -A -o yaml` writes it, less the fields that do not matter. Node a is tainted: web-0 can
# move, a budget holds db-0, big-0 fits nowhere, and bare has no owner.
apiVersion: v1
items:
  - {apiVersion: v1, kind: Node, metadata: {name: a}, spec: {taints: [{key: repair, effect: NoSchedule}]},
     status: {allocatable: {cpu: 10, memory: 10Gi, pods: 110}}}
  - {apiVersion: v1, kind: Node, metadata: {name: b}, status: {allocatable: {cpu: 4, memory: 10Gi, pods: 110}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: web-0, namespace: shop, ownerReferences: [{kind: ReplicaSet, name: web, uid: web, controller: true}]}
    spec: {nodeName: a, containers: [{resources: {requests: {cpu: 1, memory: 2Gi}}}]}
    status: &running {phase: Running, conditions: [{type: Ready, status: "True"}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: big-0, namespace: shop, ownerReferences: [{kind: ReplicaSet, name: big, uid: big, controller: true}]}
    spec: {nodeName: a, containers: [{resources: {requests: {cpu: 5}}}]}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata: {name: db-0, namespace: data, ownerReferences: [{kind: StatefulSet, name: db, uid: db, controller: true}]}
    spec: {nodeName: a, containers: [{resources: {requests: {cpu: 1}}}]}
    status: *running
  - {apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: shop}, spec: {nodeName: a}, status: *running}
  - {apiVersion: v1, kind: Pod, metadata: {name: bare, namespace: data}, spec: {nodeName: b}, status: *running}
  - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: quorum, namespace: data}, spec: {selector: {}},
     status: {disruptionsAllowed: 0, currentHealthy: 2, desiredHealthy: 2}}
kind: List
