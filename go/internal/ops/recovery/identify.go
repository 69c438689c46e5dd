package recovery

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/client-go/tools/clientcmd"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/snapshot"
)

// identify finds the control plane nodes, and judges whether snapshot, confirmation and cluster all agree.
func (r *run) identify(ctx context.Context, mask func(secrets ...string)) ([]finding.Finding, error) {
	named := slices.DeleteFunc(append([]string{r.opts.On}, r.opts.Nodes...), func(text string) bool { return text == "" })

	members, err := r.cluster.TalosMembersWith(ctx, named)
	if err != nil {
		return nil, err
	}

	if r.identity, err = r.cluster.Identity(ctx); err != nil {
		return nil, err
	}

	r.result.Cluster, r.candidates = r.identity.Name, cluster.ControlPlanes(members)
	r.addEndpoints(ctx)

	authorities, err := r.connectKube(ctx, mask)
	if err != nil {
		return nil, err
	}

	findings := r.file.BelongsTo(r.identity, authorities)

	// Discovery forgets a dead node within the hour, and the snapshot does not.
	if !r.tracker.Policy.Blocks(findings...) {
		for _, peer := range r.file.Peers {
			r.addCandidate(cluster.Member{Address: peer, ControlPlane: true})
		}
	}

	if r.opts.Confirm != r.identity.Name {
		findings = append(findings, finding.Finding{
			Code: NotConfirmed, Severity: finding.Blocker, Final: true,
			Message: fmt.Sprintf("confirm is %q, and these credentials are for the cluster %q.", r.opts.Confirm, r.identity.Name),
			Remedy:  "Every write since the snapshot will be lost. If this is the cluster that you mean, give its name.",
		})
	}

	return findings, nil
}

// addEndpoints takes in those that answer. One that does not may be a VIP, which goes with the quorum.
func (r *run) addEndpoints(ctx context.Context) {
	var unlisted []cluster.Member

	for _, endpoint := range r.cluster.Talos.Endpoints() {
		if host, err := address.ParseNode(endpoint); err == nil && !r.knows(host) {
			unlisted = append(unlisted, cluster.Member{Address: host})
		}
	}

	for _, node := range r.cluster.InspectAll(ctx, unlisted) {
		if node.Err == nil && node.ControlPlane && !r.knows(node.Name) {
			r.addCandidate(node.Member)
		}
	}
}

func (r *run) knows(nameOrAddress string) bool {
	return slices.ContainsFunc(r.candidates, func(known cluster.Member) bool { return known.Is(nameOrAddress) })
}

func (r *run) addCandidate(member cluster.Member) {
	if !r.knows(member.Address) {
		r.candidates = append(r.candidates, member)
		r.cluster.Talos.AddFallbacks(member.Address)
	}
}

// connectKube returns the cluster's Kubernetes CAs. With no control plane node up there are none, which the plan reports.
func (r *run) connectKube(ctx context.Context, mask func(secrets ...string)) (authorities [][]byte, err error) {
	issued := cluster.Each(r.candidates, func(member cluster.Member) []byte {
		kubeconfig, _ := r.cluster.Talos.Node(member.Address).Kubeconfig(ctx)

		return kubeconfig
	})

	i := slices.IndexFunc(issued, func(kubeconfig []byte) bool { return len(kubeconfig) > 0 })
	if i < 0 {
		return nil, nil
	}

	mask(string(issued[i]))

	parsed, err := clientcmd.Load(issued[i])
	if err != nil {
		return nil, finding.Failf(finding.Credentials, "%s issued a kubeconfig that cannot be read", r.candidates[i].Name)
	}

	for _, entry := range parsed.Clusters {
		authorities = append(authorities, snapshot.Certificates(entry.CertificateAuthorityData)...)
	}

	if r.kube, err = kube.Connect(kube.Options{Content: string(issued[i])}); err == nil {
		for _, member := range r.candidates {
			r.kube.AddFallbacks(cluster.APIServer(member))
		}
	}

	return authorities, err
}
