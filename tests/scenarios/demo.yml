---
# Three control plane nodes, and two workers with different extensions that carry a shop under budgets.
format: 1
name: demo
controlPlanes: 3
workers: 2
talos: v1.8.3
kubernetes: v1.30.0
rebootTime: 2s
nodes:
  w1:
    extensions: [iscsi-tools, util-linux-tools]
  w2:
    extensions: [nvidia-container-toolkit]
manifests: |
  apiVersion: v1
  kind: Namespace
  metadata: {name: shop}
  ---
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web, namespace: shop}
  spec:
    replicas: 4
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: registry.example/web}]}
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: web, namespace: shop}
  spec: {maxUnavailable: 50%, selector: {matchLabels: {app: web}}}
  ---
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db, namespace: shop}
  spec:
    replicas: 3
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: db, image: registry.example/db}]}
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: db, namespace: shop}
  spec: {minAvailable: 2, selector: {matchLabels: {app: db}}}
