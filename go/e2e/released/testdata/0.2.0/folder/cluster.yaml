---
format: 1
name: prod
endpoint: https://127.0.0.5:6443
talos: v1.12.6
kubernetes: v1.34.3
contract: v1.12
data: {site: north}
defaults:
  disk: /dev/sda
  extensions: [siderolabs/iscsi-tools]
pools:
  gpu:
    disk: {size: ">= 100GB"}
    labels: {workload: gpu}
    taints: {gpu: "true:NoSchedule"}
nodes:
  cp1: {address: 127.0.0.10, role: controlplane}
  w1: {address: 127.0.0.20, pool: gpu, hostname: trainer}
  w2: {address: 127.0.0.21, state: absent}
