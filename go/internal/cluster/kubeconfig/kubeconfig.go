// Package kubeconfig puts the credentials that Talos issues into a kubeconfig file.
package kubeconfig

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// Conflict is the reason given when the file holds another cluster under the name that is needed.
var Conflict = finding.Define("kubeconfig_conflict", "The kubeconfig has an entry of that name for another cluster.")

// Options say how the credentials go into the file.
type Options struct {
	// Name, if set, names the context, its cluster and its user.
	Name string
	// Server, if set, replaces the address that Talos gives.
	Server string
	// Merge keeps the file's other entries.
	Merge bool
	// RenewBefore is how long the certificate in the file must still be valid for it to be kept.
	RenewBefore time.Duration
	Now         time.Time
}

// Result is the file as it should be.
type Result struct {
	Data    []byte
	Context string
	Server  string
	Expires time.Time
}

// entry is a context with its cluster and user.
type entry struct {
	name    string
	context *api.Context
	cluster *api.Cluster
	user    *api.AuthInfo
}

func entryOf(config *api.Config, name string) (entry, bool) {
	context := config.Contexts[name]
	if context == nil {
		return entry{}, false
	}

	found := entry{name: name, context: context, cluster: config.Clusters[context.Cluster], user: config.AuthInfos[context.AuthInfo]}

	return found, found.cluster != nil && found.user != nil
}

// expires is when the entry's certificate ends, or zero if it has none that works.
func (e entry) expires() time.Time {
	pair, err := tls.X509KeyPair(e.user.ClientCertificateData, e.user.ClientKeyData)
	if err != nil {
		return time.Time{}
	}

	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM(e.cluster.CertificateAuthorityData)

	if _, err := pair.Leaf.Verify(x509.VerifyOptions{
		Roots: authorities, CurrentTime: pair.Leaf.NotAfter, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}); err != nil {
		return time.Time{}
	}

	return pair.Leaf.NotAfter
}

// Update returns the existing file untouched if its credentials are still good,
// since Talos issues new ones at every call. Otherwise it puts the issued ones in.
func Update(existing, issued []byte, opts Options) (Result, error) {
	fresh, err := issuedEntry(issued, opts)
	if err != nil {
		return Result{}, err
	}

	decoded, err := text.Decode(existing, text.Kubeconfig)
	if err != nil {
		return Result{}, finding.Failf(finding.InvalidArgument, "dest %w", err)
	}

	file, err := clientcmd.Load(decoded)
	if err != nil && opts.Merge {
		// The parser's own words may quote a key.
		return Result{}, finding.Failf(finding.InvalidArgument, "dest is not a kubeconfig, and was left as it is. To overwrite it, set merge: false")
	}

	result := Result{Context: fresh.name, Server: fresh.cluster.Server, Expires: fresh.expires()}

	if err == nil && (opts.Merge || len(file.Contexts) == 1) {
		if kept, found := entryOf(file, fresh.name); found && stillGood(kept, fresh, opts) {
			result.Data, result.Expires = existing, kept.expires()

			return result, nil
		}
	}

	if !opts.Merge {
		file = api.NewConfig()
	}

	if err := put(file, fresh); err != nil {
		return Result{}, err
	}

	result.Data, err = clientcmd.Write(*file)

	return result, err
}

func issuedEntry(issued []byte, opts Options) (entry, error) {
	config, err := clientcmd.Load(issued)
	if err != nil {
		return entry{}, errors.New("what Talos issued is not a kubeconfig")
	}

	fresh, found := entryOf(config, config.CurrentContext)
	if !found {
		return entry{}, errors.New("the kubeconfig that Talos issued has no current context")
	}

	if opts.Name != "" {
		fresh.name, fresh.context.Cluster, fresh.context.AuthInfo = opts.Name, opts.Name, opts.Name
	}

	fresh.cluster.Server = cmp.Or(opts.Server, fresh.cluster.Server)

	return fresh, nil
}

func stillGood(kept, fresh entry, opts Options) bool {
	// A cluster may issue certificates that are shorter than the margin from the start.
	margin := min(opts.RenewBefore, fresh.expires().Sub(opts.Now)/2)

	return kept.cluster.Server == fresh.cluster.Server &&
		bytes.Equal(kept.cluster.CertificateAuthorityData, fresh.cluster.CertificateAuthorityData) &&
		kept.expires().After(opts.Now.Add(margin))
}

func put(file *api.Config, fresh entry) error {
	// Either a new address or a new CA is the same cluster's. Both at once are another's.
	other := func(cluster *api.Cluster) bool {
		return cluster != nil && cluster.Server != fresh.cluster.Server && !bytes.Equal(cluster.CertificateAuthorityData, fresh.cluster.CertificateAuthorityData)
	}

	taken := other(file.Clusters[fresh.context.Cluster])

	for name, context := range file.Contexts {
		taken = taken || ((name == fresh.name || context.AuthInfo == fresh.context.AuthInfo) && other(file.Clusters[context.Cluster]))
	}

	if taken {
		return finding.Failf(Conflict,
			"dest uses the names of the context %q for another cluster, and was left as it is. Choose another with context_name", fresh.name)
	}

	if old := file.Contexts[fresh.name]; old != nil {
		fresh.context.Namespace = old.Namespace
	}

	if old := file.Clusters[fresh.context.Cluster]; old != nil {
		fresh.cluster.ProxyURL, fresh.cluster.TLSServerName = old.ProxyURL, old.TLSServerName
	}

	file.Contexts[fresh.name], file.Clusters[fresh.context.Cluster], file.AuthInfos[fresh.context.AuthInfo] = fresh.context, fresh.cluster, fresh.user
	file.CurrentContext = cmp.Or(file.CurrentContext, fresh.name)

	return nil
}
