package cluster

import (
	"context"

	etcdres "github.com/siderolabs/talos/pkg/machinery/resources/etcd"
	"github.com/siderolabs/talos/pkg/machinery/resources/v1alpha1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/k8s/cordon"
)

// TalosNotReady is the code for a machine that is not as a running one should be.
var TalosNotReady = finding.Define("talos_not_ready", "A node's Talos API does not answer, or Talos is not running with every condition met.")

// Description is a node as it is shown to users.
type Description struct {
	Name              string            `json:"name" doc:"The Kubernetes node name."`
	Address           string            `json:"address" doc:"Where its Talos API is reached."`
	Role              string            `json:"role" doc:"V(controlplane) or V(worker)."`
	Reachable         bool              `json:"reachable" doc:"Whether it answered. If not, only what Kubernetes knows is filled in."`
	Version           string            `json:"version" doc:"The running Talos version."`
	Schematic         string            `json:"schematic" doc:"The Image Factory schematic that it runs. Empty for other images."`
	Extensions        []Extension       `json:"extensions" doc:"The installed system extensions."`
	Platform          string            `json:"platform" doc:"Such as V(metal), V(nocloud) or V(aws)."`
	Arch              string            `json:"arch" doc:"The processor architecture."`
	SecureBoot        bool              `json:"secure_boot" doc:"Whether it started under Secure Boot."`
	Stage             string            `json:"stage" doc:"Such as V(booting), V(running) or V(upgrading)."`
	Ready             bool              `json:"ready" doc:"Whether Talos is running with every condition met."`
	UnmetConditions   []string          `json:"unmet_conditions" doc:"What keeps it from being ready."`
	BootID            string            `json:"boot_id" doc:"Changes at every boot."`
	MachineID         string            `json:"machine_id" doc:"The hardware UUID."`
	Services          []Service         `json:"services" doc:"The Talos services."`
	MemberID          string            `json:"member_id" doc:"Its etcd member ID, while that member is healthy."`
	EtcdMember        string            `json:"etcd_member" doc:"The same as C(member_id)."`
	KubernetesVersion string            `json:"kubernetes_version" doc:"The kubelet's version."`
	KubernetesReady   bool              `json:"kubernetes_ready" doc:"Whether its Kubernetes Node is Ready."`
	Cordoned          bool              `json:"cordoned" doc:"Whether its Kubernetes Node is unschedulable."`
	CordonOwner       string            `json:"cordon_owner" doc:"The owner of its cordon, if this collection set it."`
	Labels            map[string]string `json:"labels" doc:"The labels of its Kubernetes Node."`
}

// Service is the state of a Talos service.
type Service struct {
	Name    string `json:"name" doc:"The service's name."`
	Running bool   `json:"running" doc:"Whether it runs."`
	Healthy bool   `json:"healthy" doc:"Whether it runs and does not fail a health check."`
}

// Describe shows a node, without its services.
func Describe(node Node) Description {
	described := Description{
		Name: node.Name, Address: node.Address, Role: node.Role(), Reachable: node.Err == nil,
		Version: node.Version.String(), Schematic: node.Schematic, Extensions: node.Extensions,
		Platform: node.Platform, Arch: node.Arch, SecureBoot: node.SecureBoot,
		Stage: node.Stage, Ready: node.Ready, UnmetConditions: node.Unmet, BootID: node.BootID, MachineID: node.MachineID,
		Labels: map[string]string{},
	}

	if object := node.Object; object != nil {
		described.KubernetesVersion, described.KubernetesReady = object.Status.NodeInfo.KubeletVersion, kube.NodeReady(object)
		described.Cordoned, described.Labels = object.Spec.Unschedulable, object.Labels
		described.CordonOwner = cordon.Of(object).Owner
	}

	return described
}

// AddServices fills in the services and the etcd member of each node that answers.
func (c *Cluster) AddServices(ctx context.Context, nodes []Description) {
	copy(nodes, Each(nodes, func(node Description) Description {
		if !node.Reachable {
			return node
		}

		api := c.Talos.Node(node.Address)

		var err error

		node.Services, err = Services(ctx, api)
		node.Reachable = err == nil

		if member, found, _ := talos.Get[*etcdres.Member](ctx, api, etcdres.LocalMemberID); found {
			node.MemberID = member.TypedSpec().MemberID
			node.EtcdMember = node.MemberID
		}

		return node
	}))
}

// Services lists a node's services.
func Services(ctx context.Context, node talos.Node) ([]Service, error) {
	listed, err := talos.List[*v1alpha1.Service](ctx, node)

	var services []Service

	for _, service := range listed {
		spec := service.TypedSpec()
		services = append(services, Service{Name: service.Metadata().ID(), Running: spec.Running, Healthy: spec.Running && (spec.Healthy || spec.Unknown)})
	}

	return services, err
}

// Unreachable is the finding for a node that could not be read.
func (n Node) Unreachable(severity finding.Severity) finding.Finding {
	return finding.Finding{
		Code: finding.Unreachable, Severity: severity, Final: true, Node: n.Name,
		Message: n.Err.Error(), Remedy: "Check the machine, or leave it out of the run.",
	}
}
