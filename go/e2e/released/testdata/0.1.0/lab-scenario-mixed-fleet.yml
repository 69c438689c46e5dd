# Nodes of several ages and kinds behind a VIP.
format: 1
talos: v1.12.6
kubernetes: v1.30.0
controlPlanes: 3
workers: 3
rebootTime: 300ms
noticeTime: 1s
drainTimeout: 2s
vip: true
missingImages: [":v1.12.99"]
nodes:
  w1:
    talos: v1.8.3
    zone: a
    extensions: [siderolabs/iscsi-tools]
  w2:
    zone: b
    platform: aws
    secureBoot: true
  w3:
    zone: b
    capacity: {cpu: "2"}
    patches:
      - machine:
          nodeLabels: {disk: slow}
