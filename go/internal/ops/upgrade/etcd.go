package upgrade

import (
	"context"

	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/etcd"
	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/hazard"
)

func changesEtcdMinor(node cluster.Node, config *document.Config, to version.Version) bool {
	return node.ControlPlane && hazard.EtcdOf(node.Version, config).Minor != hazard.EtcdOf(to, config).Minor
}

func observeEtcd(ctx context.Context, cl *cluster.Cluster) (hazard.EtcdCluster, error) {
	members, err := cl.Members(ctx)
	if err != nil {
		return hazard.EtcdCluster{}, err
	}

	state, err := etcd.Observe(ctx, cl.Talos, members)

	return EtcdVersions(state), err
}

// EtcdVersions takes from the state of etcd what the version rules need. A member that is down tells nothing:
// it may be down because its version is too old for the cluster.
func EtcdVersions(state etcd.State) hazard.EtcdCluster {
	versions := hazard.EtcdCluster{Members: map[string]version.Version{}}

	for _, member := range state.Members {
		if !member.Alive {
			continue
		}

		versions.Members[member.Label()] = version.Of(member.Version)

		for _, reported := range []version.Version{version.Of(member.Version), version.Of(member.StorageVersion)} {
			if !reported.IsZero() && (versions.Oldest.IsZero() || reported.Compare(versions.Oldest) < 0) {
				versions.Oldest = reported
			}
		}
	}

	return versions
}
