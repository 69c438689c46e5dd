package kube

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/home"
)

// Options says how to reach Kubernetes. The zero value finds a kubeconfig as kubectl does.
type Options struct {
	// Path is a kubeconfig, or a list of them as in KUBECONFIG.
	Path    string
	Content string
	Context string
	// Overrides replace parts of the kubeconfig, or stand in for it.
	Overrides clientcmd.ConfigOverrides
}

// Given reports whether the user pointed at a cluster, by option or by environment.
func (o Options) Given() bool {
	return o.paths() != "" || o.Content != "" || o.Context != "" || o.Overrides.ClusterInfo.Server != ""
}

func (o Options) paths() string {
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

func (o Options) load() (kubeconfig *api.Config, source string, err error) {
	if o.Content != "" {
		if kubeconfig, err = clientcmd.Load([]byte(strings.TrimPrefix(o.Content, "\ufeff"))); err != nil {
			// The parser's own words may quote a key.
			return nil, "", finding.Failf(finding.Credentials, "kubeconfig_content is not a kubeconfig in YAML or JSON")
		}

		return kubeconfig, "kubeconfig_content", nil
	}

	rules := &clientcmd.ClientConfigLoadingRules{Precedence: []string{clientcmd.RecommendedHomeFile}}

	if paths := o.paths(); paths != "" {
		if rules.Precedence = existing(filepath.SplitList(paths)); len(rules.Precedence) == 0 {
			return nil, "", finding.Failf(finding.Credentials, "kubeconfig %s does not exist", paths)
		}
	}

	source = "kubeconfig " + strings.Join(rules.Precedence, ", ")

	if kubeconfig, err = rules.Load(); err != nil {
		return nil, "", finding.Failf(finding.Credentials, "%s cannot be read: %w", source, err)
	}

	return kubeconfig, source, nil
}

func existing(paths []string) []string {
	var found []string

	for _, path := range paths {
		// A path in a home that is not known is one more that does not exist.
		if expanded, err := home.Expand(path); err == nil {
			path = expanded
		}

		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
			found = append(found, path)
		}
	}

	return found
}
