package etcd

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/talos"
)

// AskBlindly finds a member that follows a leader, for the role os:etcd:backup,
// which cannot discover nodes. Without addresses it tries the talosconfig's.
func AskBlindly(ctx context.Context, api *talos.Client, addresses []string) (Member, error) {
	if len(addresses) == 0 {
		addresses = slices.Clone(api.DefaultNodes())

		for _, endpoint := range api.Endpoints() {
			host, _, _ := net.SplitHostPort(endpoint)
			addresses = append(addresses, host)
		}
	}

	var failures []error

	for _, address := range addresses {
		status, err := api.Node(address).EtcdStatus(ctx)
		if err == nil && (status.GetLeader() == 0 || status.GetIsLearner()) {
			err = finding.Failf(MemberUnhealthy, "it is not a voter with a leader")
		}

		// Before Talos 1.9.6 the role may not even ask for the status.
		if err == nil || finding.Reason(err) == finding.Credentials {
			return Member{Name: address, Address: address, Version: status.GetProtocolVersion()}, nil
		}

		failures = append(failures, fmt.Errorf("%s: %w", address, err))
	}

	return Member{}, errors.Join(errors.New("no etcd member can give a snapshot"), errors.Join(failures...))
}
