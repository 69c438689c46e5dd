package kube

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/base/finding"
)

// Options says how to reach Kubernetes. The zero value finds a kubeconfig as kubectl does.
type Options struct {
	// Path is a kubeconfig, or a list of them as in KUBECONFIG.
	Path    string
	Content string
	Context string
	// Overrides replace parts of the kubeconfig, or stand in for it.
	Overrides clientcmd.ConfigOverrides
	// IgnoreEnvironment passes over KUBECONFIG and K8S_AUTH_KUBECONFIG.
	IgnoreEnvironment bool
	// Server is where to dial with a kubeconfig that is fetched from Talos. Unlike Overrides, it points at no cluster by itself.
	Server api.Cluster
}

// Given reports whether the user pointed at a cluster, by option or by environment.
func (o Options) Given() bool {
	return o.Explicit() || o.paths() != ""
}

// Explicit is Given without the paths in the environment.
func (o Options) Explicit() bool {
	return o.Path != "" || o.Content != "" || o.Context != "" || o.Overrides.ClusterInfo.Server != ""
}

func (o Options) paths() string {
	if o.IgnoreEnvironment {
		return o.Path
	}

	for _, paths := range []string{o.Path, os.Getenv("K8S_AUTH_KUBECONFIG"), os.Getenv(clientcmd.RecommendedConfigPathEnvVar)} {
		if paths != "" {
			return paths
		}
	}

	return ""
}

// ErrNoKubeconfig means that nothing was given and nothing was found.
var ErrNoKubeconfig = errors.New("no kubeconfig was found: set kubeconfig or KUBECONFIG")

func (o Options) restConfig() (*rest.Config, error) {
	kubeconfig, source, err := o.load()
	if err != nil {
		return nil, err
	}

	if !o.Given() && len(kubeconfig.Clusters) == 0 {
		if config, err := rest.InClusterConfig(); err == nil {
			return config, nil
		}

		return nil, finding.Failf(finding.Credentials, "%w", ErrNoKubeconfig)
	}

	overrides := o.Overrides
	overrides.CurrentContext = o.Context

	if err := readCertificates(&overrides, kubeconfig); err != nil {
		return nil, err
	}

	config, err := clientcmd.NewNonInteractiveClientConfig(*kubeconfig, o.Context, &overrides, nil).ClientConfig()

	switch {
	case clientcmd.IsEmptyConfig(err):
		return nil, finding.Failf(finding.Credentials, "%s is empty or has no current context", source)
	case err != nil && strings.Contains(err.Error(), "invalid 'proxy-url'"):
		// The library quotes the URL, password and all.
		return nil, finding.Failf(finding.Credentials, "the proxy for %s is not an http, https or socks5 URL", source)
	case err != nil:
		return nil, finding.Failf(finding.Credentials, "%s cannot be used: %w", source, err)
	}

	if config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable = true
	}

	return config, nil
}

// ClusterName is what the kubeconfig calls the cluster, or empty if that is not known.
func (o Options) ClusterName() string {
	kubeconfig, _, err := o.load()
	if err != nil || o.Overrides.ClusterInfo.Server != "" {
		return ""
	}

	if chosen := kubeconfig.Contexts[cmp.Or(o.Context, kubeconfig.CurrentContext)]; chosen != nil {
		return chosen.Cluster
	}

	return ""
}
