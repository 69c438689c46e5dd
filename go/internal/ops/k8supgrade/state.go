package k8supgrade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/base/wait"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/cluster/manifests"
	"daytwo.talos/internal/config/document"
)

// settleTime lets a restart that an interrupted run began come to its end.
const settleTime = 15 * time.Second

// State is what a cluster runs and what its configs say.
type State struct {
	Facts

	// Members are the nodes to upgrade, control plane first.
	Members []cluster.Member
	// Silent has a blocker for each of them that could not be read.
	Silent []finding.Finding
	// configs are what each of them runs, and what it has staged.
	configs map[string]machineconfig.State
	// WithoutNode names the machines that are left out because they lack a Node.
	WithoutNode []finding.Finding
	// bystanderDown is set if a node that is left out is not Ready.
	bystanderDown bool

	cluster *cluster.Cluster
	client  *kube.Client
}

// Observe reads every node but the skipped ones, which must be workers. It needs os:admin.
func Observe(ctx context.Context, cl *cluster.Cluster, skip []string) (*State, error) {
	if err := cl.Talos.RequireAdmin("reading the machine configs"); err != nil {
		return nil, err
	}

	client, err := cl.Kube(ctx)
	if err != nil {
		return nil, err
	}

	var (
		s       *State
		readErr error
	)

	// A component that stays down is for the plan to judge, so the end of this wait is no failure.
	_ = wait.Until(ctx, time.Second, settleTime, func(context.Context) (bool, string, error) {
		next := &State{cluster: cl, client: client, Facts: Facts{Talos: map[string]version.Version{}, Bystanders: map[string]version.Version{}}}
		s, readErr = next, next.read(ctx, skip)

		return readErr != nil || !slices.ContainsFunc(s.Parts, func(p Part) bool { return !p.Ready && !p.Unwatched }), "", nil //nolint:nilerr // The error ends the wait, and is returned below.
	})

	if err := cmp.Or(readErr, ctx.Err()); err != nil {
		return nil, err
	}

	return s, nil
}

// Assume puts configs that nodes are yet to get in the place of theirs, by node name.
func (s *State) Assume(configs map[string]*document.Config) {
	for name, config := range configs {
		if state, read := s.configs[name]; read {
			s.configs[name] = machineconfig.State{Active: config, Talos: state.Talos}
		}
	}
}

func (s *State) read(ctx context.Context, skip []string) error {
	nodes, err := s.client.Nodes(ctx)
	if err != nil {
		return err
	}

	if err := s.choose(ctx, nodes, skip); err != nil {
		return err
	}

	pods, err := kube.Call(ctx, func(ctx context.Context) (*corev1.PodList, error) {
		return s.client.CoreV1().Pods(metav1.NamespaceSystem).List(ctx, cluster.StaticPods)
	})
	if err != nil {
		return err
	}

	type reading struct {
		machineconfig.State

		proxy string
		parts []Part
		err   error
	}

	readings := cluster.Each(s.Members, func(member cluster.Member) (r reading) {
		node := s.cluster.Talos.Node(member.Address)

		if r.State, r.err = machineconfig.Read(ctx, node); r.err == nil && member.ControlPlane && Proxy.Image(r.Active) == "" {
			var rendered []manifests.Manifest

			rendered, r.err = manifests.Read(ctx, node)
			r.proxy = manifests.ProxyImage(rendered)
		}

		if r.err == nil {
			r.parts, r.err = s.observeParts(ctx, member, partsOf(member, r.State, pods.Items, r.proxy))
		}

		return r
	})

	s.configs = map[string]machineconfig.State{}

	for i, member := range s.Members {
		switch r := readings[i]; {
		case r.err == nil:
			s.Talos[member.Name], s.configs[member.Name] = r.Talos, r.State
			s.Parts = append(s.Parts, r.parts...)
		case finding.Reason(r.err) == finding.Unreachable:
			s.Silent = append(s.Silent, cluster.Node{Member: member, Err: r.err}.Unreachable(finding.Blocker))
		default:
			return fmt.Errorf("%s: %w", member.Name, r.err)
		}
	}

	return nil
}

func (s *State) choose(ctx context.Context, nodes []corev1.Node, skip []string) error {
	all, leftOut, err := s.cluster.Join(ctx, nodes)
	if err != nil {
		return err
	}

	s.WithoutNode = leftOut

	if len(cluster.ControlPlanes(all)) == 0 {
		return finding.Failf(finding.Unreachable, "no Talos control plane node has registered with Kubernetes")
	}

	if s.Members, err = (cluster.Selection{Skip: skip}).Apply(all, all); err != nil {
		return err
	}

	if len(cluster.ControlPlanes(s.Members)) < len(cluster.ControlPlanes(all)) {
		return finding.Failf(finding.InvalidArgument, "skip: only workers can be left out, since no kubelet may be newer than any API server")
	}

	for _, node := range nodes {
		if !slices.Contains(cluster.Names(s.Members), node.Name) {
			s.Bystanders[node.Name] = version.Of(node.Status.NodeInfo.KubeletVersion)
			s.bystanderDown = s.bystanderDown || !kube.NodeReady(&node)
		}
	}

	return nil
}

func partsOf(member cluster.Member, state machineconfig.State, pods []corev1.Pod, defaultProxy string) (parts []Part) {
	for _, component := range order {
		if component != Kubelet && !member.ControlPlane {
			continue
		}

		part := Part{Node: member.Name, Component: component, Image: component.Image(state.Active), Unwatched: component.Disabled(state.Active)}
		if state.Saved != nil {
			part.Staged = component.Image(state.Saved)
		}

		switch at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return isStaticPod(&pod, component, member.Name) }); {
		case part.Unwatched, member.Object == nil && component != Proxy:
		case component == Kubelet:
			part.Running, part.Ready = version.Of(member.Object.Status.NodeInfo.KubeletVersion), kube.NodeReady(member.Object)
		case component == Proxy:
			part.Running, part.Unwatched = version.OfImage(cmp.Or(part.Image, defaultProxy)), true
		case at >= 0:
			part.Running, part.Ready = version.OfImage(pods[at].Spec.Containers[0].Image), kube.PodReady(&pods[at])
		}

		parts = append(parts, part)
	}

	return parts
}

// observeParts completes the parts of a member that has no Node, of which only Talos knows.
func (s *State) observeParts(ctx context.Context, member cluster.Member, parts []Part) (_ []Part, err error) {
	for i := range parts {
		if part := &parts[i]; member.Object == nil && !part.Unwatched && err == nil {
			part.Running, part.Ready, err = s.observeThroughTalos(ctx, member, part.Component)
		}
	}

	return parts, err
}

// observeThroughTalos returns no version if the component is missing.
func (s *State) observeThroughTalos(ctx context.Context, member cluster.Member, component Component) (running version.Version, ready bool, err error) {
	if component == Kubelet {
		return s.cluster.KubeletOf(ctx, member)
	}

	pods, err := s.cluster.StaticPodsOf(ctx, member)

	for i := range pods {
		if pod := &pods[i]; isStaticPod(pod, component, member.Name) {
			running, ready = version.OfImage(pod.Spec.Containers[0].Image), kube.PodReady(pod)
		}
	}

	return running, ready, err
}

func isStaticPod(pod *corev1.Pod, component Component, node string) bool {
	return pod.Labels["k8s-app"] == string(component) && pod.Spec.NodeName == node
}

func (s *State) member(name string) cluster.Member {
	return s.Members[slices.IndexFunc(s.Members, func(m cluster.Member) bool { return m.Name == name })]
}

func (s *State) node(name string) talos.Node { return s.cluster.Talos.Node(s.member(name).Address) }

// renderer is the control plane node whose manifests count: the one with the newest Talos.
func (s *State) renderer() cluster.Member {
	return slices.MaxFunc(cluster.ControlPlanes(s.Members), func(a, b cluster.Member) int { return s.Talos[a.Name].Compare(s.Talos[b.Name]) })
}
