apiVersion: v1
kind: ServiceAccount
metadata: {name: flannel, namespace: kube-system}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kube-flannel
  namespace: kube-system
  labels: {k8s-app: flannel, tier: node}
spec:
  selector:
    matchLabels: {k8s-app: flannel, tier: node}
  template:
    metadata:
      labels: {k8s-app: flannel, tier: node}
    spec:
      serviceAccountName: flannel
      priorityClassName: system-cluster-critical
      hostNetwork: true
      tolerations:
        - {operator: Exists, effect: NoSchedule}
        - {operator: Exists, effect: NoExecute}
      containers:
        - name: kube-flannel
          image: $IMAGE
