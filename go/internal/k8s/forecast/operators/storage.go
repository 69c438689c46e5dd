package operators

// StoragePods selects the pods that keep replicated storage on their node: those of Rook, Longhorn and Mayastor.
const StoragePods = "app in (rook-ceph-osd,rook-ceph-mon,longhorn-manager,io-engine)"
