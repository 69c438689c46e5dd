package cluster

import (
	"bytes"
	"context"

	"k8s.io/client-go/rest"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

// chooseKube fetches a kubeconfig from Talos. One that the environment names is used instead if it is of
// the same cluster, since it may hold a tunnel's address, or if Talos issues none to these credentials.
// It is not dialed to find out: another cluster may be slow to answer, or ask for a login.
func (c *Cluster) chooseKube(ctx context.Context, discovered []Member) (*kube.Client, error) {
	fetched, err := c.fetchKube(ctx, discovered)

	switch {
	case !c.opts.Kube.Given():
		return fetched, err
	case finding.Reason(err) == finding.Credentials:
		return kube.Connect(c.opts.Kube)
	case err != nil:
		return nil, err
	}

	if own, err := kube.Connect(c.opts.Kube); err == nil && sameAuthority(own.Config, fetched.Config) {
		return own, nil
	}

	c.opts.Kube.IgnoreEnvironment = true

	return fetched, nil
}

func sameAuthority(own, fetched *rest.Config) bool {
	own = rest.CopyConfig(own)

	return rest.LoadTLSFiles(own) == nil && bytes.Contains(own.CAData, bytes.TrimSpace(fetched.CAData))
}
