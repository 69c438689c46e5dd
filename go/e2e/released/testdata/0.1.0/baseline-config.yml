version: v1alpha1
machine:
  type: worker
  token: abcdef.0123456789abcdef
  certSANs: [192.0.2.10, w1.example.org]
  sysctls:
    net.core.somaxconn: "4096"
  kubelet:
    image: ghcr.io/siderolabs/kubelet:v1.30.0
    extraArgs: {max-pods: "200"}
  network:
    hostname: w1
    interfaces:
      - {interface: eth0, dhcp: true, mtu: 1500}
  install: {disk: /dev/sda, wipe: false, extraKernelArgs: [console=ttyS0, net.ifnames=0]}
cluster:
  clusterName: example
  controlPlane: {endpoint: "https://192.0.2.1:6443"}
---
apiVersion: v1alpha1
kind: ExtensionServiceConfig
name: nut-client
environment: [UPS=one]
