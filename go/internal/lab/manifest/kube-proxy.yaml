apiVersion: v1
kind: ServiceAccount
metadata: {name: kube-proxy, namespace: kube-system}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kube-proxy
  namespace: kube-system
  labels: {k8s-app: kube-proxy, tier: node}
spec:
  selector:
    matchLabels: {k8s-app: kube-proxy, tier: node}
  template:
    metadata:
      labels: {k8s-app: kube-proxy, tier: node}
    spec:
      serviceAccountName: kube-proxy
      priorityClassName: system-cluster-critical
      hostNetwork: true
      tolerations:
        - {operator: Exists, effect: NoSchedule}
        - {operator: Exists, effect: NoExecute}
      containers:
        - name: kube-proxy
          image: $IMAGE
