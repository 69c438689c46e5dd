package modules

import (
	"context"
	"crypto/x509"
	"errors"
	"os"
	"time"

	"daytwo.talos/internal/ansible"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/config/hazard"
)

// sharedAccess is what both families of modules take under the same names, so that one set of defaults serves both.
type sharedAccess struct {
	Talosconfig        string        `option:"talosconfig" path:"true" file:"credentials" doc:"Path of the talosconfig. The default is the host's variable of that name, then E(TALOSCONFIG), then talosctl's own places."`
	TalosconfigContent string        `option:"talosconfig_content" secret:"true" doc:"The talosconfig itself, as from a vault, instead of a path."`
	Endpoints          []string      `option:"endpoints" doc:"Talos endpoints to use instead of those in the talosconfig. When they fail, the control plane nodes are tried."`
	KubeconfigContent  string        `option:"kubeconfig_content" secret:"true" doc:"The kubeconfig itself, instead of a path."`
	ClusterName        string        `option:"cluster_name" added:"0.2.0" doc:"The cluster's name, as in C(cluster.clusterName). Any other cluster is refused before anything is done. The default is the variable C(talos_cluster_name)."`
	ConnectTimeout     time.Duration `option:"connect_timeout" doc:"How long to wait for an API that does not answer at all. The default is a minute, and 10 seconds in modules that only report. Bad credentials never wait."`
	ClusterDir         string        `option:"cluster_dir" path:"true" file:"folder" added:"0.2.0" doc:"A cluster folder. Unless a talosconfig is given, one is issued in memory from its secrets, for its control plane nodes. The default is the variable C(talos_cluster_dir)."`
	ClusterData        any           `option:"cluster_data" added:"0.2.0" doc:"What C(cluster.yaml) holds, or a part of it, as a dictionary. It outranks the file. The default is the variable C(talos_cluster_data)."`

	// noWait is set by a module that is to answer at once in a real run too.
	noWait bool
	// readAhead is what the module is about to request from Kubernetes.
	readAhead []string
	// rotates is set by a module that renews credentials, and so cannot depend on those that it is given.
	rotates bool
	// bundle is a file of secrets that outranks the folder's.
	bundle string
}

const (
	actingConnectTimeout    = time.Minute
	reportingConnectTimeout = 10 * time.Second
)

// reportOnly makes a module give up sooner on an API that is down, unless the user said otherwise.
func (a *sharedAccess) reportOnly() {
	if a.ConnectTimeout == 0 {
		a.ConnectTimeout = reportingConnectTimeout
	}
}

func (a sharedAccess) connectTimeout() time.Duration {
	if a.ConnectTimeout == 0 {
		return actingConnectTimeout
	}

	return a.ConnectTimeout
}

func (a sharedAccess) open(call *ansible.Call, talosContext string, kubeOptions kube.Options) (*cluster.Cluster, error) {
	talosOptions, ofFolder, err := a.talosOptions(call, talosContext)
	if err != nil {
		return nil, err
	}

	if kubeOptions.Path != "" && a.KubeconfigContent != "" {
		return nil, finding.Failf(finding.InvalidArgument, "give kubeconfig or kubeconfig_content, not both")
	}

	if ofFolder && a.secretsOutrank(call) {
		kubeOptions = kubeOptions.ServerOnly()
	}

	connected, err := cluster.Open(cluster.Options{
		Talos: talosOptions,
		Kube:  kubeOptions, ReadAhead: a.readAhead,
		// The inventory or the folder chose the cluster, whatever the shell was last pointed at.
		KubeMayBeForeign: (call.InventoryTalosconfig || ofFolder) && !kubeOptions.Explicit(),
		Mask:             call.Mask,
		Judge: func(findings ...finding.Finding) error {
			return call.Tracker.Judge("Nothing was changed.", findings...)
		},
	})
	if err != nil {
		return nil, err
	}

	if err := judgeExpiry(call, connected.Talos.Certificate(), connected.KubeCertificate()); err != nil {
		return nil, err
	}

	return connected, nil
}

// judgeExpiry warns of client certificates that end soon. Either may be nil.
func judgeExpiry(call *ansible.Call, talosCertificate, kubeCertificate *x509.Certificate) error {
	return call.Tracker.Judge("Nothing was changed.", hazard.CheckExpiry(talosCertificate, kubeCertificate, time.Now())...)
}

// talosAccess is how the talos_* modules reach a cluster.
type talosAccess struct {
	sharedAccess

	Context     string `option:"context" aliases:"talos_context" doc:"The talosconfig's context. The default is its current one."`
	Kubeconfig  string `option:"kubeconfig" path:"true" file:"credentials" doc:"Path of the kubeconfig. The default is the host's variable of that name, then E(K8S_AUTH_KUBECONFIG), then E(KUBECONFIG). With none, one is fetched from Talos and kept in memory."`
	KubeContext string `option:"kube_context" doc:"The kubeconfig's context. The default is its current one."`
}

// connect loads the credentials. The caller closes the cluster.
func (a talosAccess) connect(call *ansible.Call) (*cluster.Cluster, error) {
	return a.open(call, a.Context, kube.Options{Path: a.Kubeconfig, Content: a.KubeconfigContent, Context: a.KubeContext})
}

// connectTo is connect, and finds the nodes that were named, or all of them if none was.
func (a talosAccess) connectTo(ctx context.Context, call *ansible.Call, nodes []string) (*cluster.Cluster, []cluster.Member, error) {
	connected, err := a.connect(call)
	if err != nil {
		return nil, nil, err
	}

	members, err := connected.Resolve(ctx, nodes)
	if err != nil {
		connected.Close()

		return nil, nil, err
	}

	return connected, members, nil
}

// kubeAccess is how the k8s_* modules reach a cluster, which need not run Talos.
type kubeAccess struct {
	sharedAccess
	kubeOverrides

	Kubeconfig   any    `option:"kubeconfig" file:"credentials" doc:"Path of the kubeconfig, or the kubeconfig as a dictionary. The default is the host's variable of that name, then E(K8S_AUTH_KUBECONFIG), then kubectl's own places. With only a talosconfig, one is fetched from Talos and kept in memory."`
	Context      string `option:"context" aliases:"kube_context" doc:"The kubeconfig's context. The default is E(K8S_AUTH_CONTEXT), then its current one."`
	TalosContext string `option:"talos_context" doc:"The talosconfig's context."`
}

// connect returns a client whose API server has answered.
func (a kubeAccess) connect(ctx context.Context, call *ansible.Call) (*kube.Client, error) {
	options, err := a.kubeOptions(call)
	if err != nil {
		return nil, err
	}

	if a.throughTalos(options) || a.secretsOutrank(call) {
		return a.connectThroughTalos(ctx, call, options)
	}

	client, err := kube.Connect(options)
	if errors.Is(err, kube.ErrNoKubeconfig) {
		if client, talosErr := a.connectThroughTalos(ctx, call, options); !errors.Is(talosErr, talos.ErrNoTalosconfig) {
			return client, talosErr
		}
	}

	if err != nil {
		return nil, err
	}

	if err := judgeExpiry(call, nil, client.Certificate()); err != nil {
		return nil, err
	}

	client.ReadAhead(ctx, a.readAhead...)

	return client, client.Reach(ctx, a.connectTimeout())
}

// throughTalos keeps a talosconfig that the user named from losing to whatever ~/.kube/config points at.
func (a kubeAccess) throughTalos(options kube.Options) bool {
	return a.Talosconfig != "" || a.TalosconfigContent != "" || os.Getenv("TALOSCONFIG") != "" && !options.Given() || a.ClusterDir != "" && !options.Explicit()
}

func (a kubeAccess) connectThroughTalos(ctx context.Context, call *ansible.Call, options kube.Options) (*kube.Client, error) {
	connected, err := a.open(call, a.TalosContext, options)
	if err != nil {
		return nil, err
	}

	defer connected.Close()

	return connected.Kube(ctx)
}
