package k8supgrade

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/config/hazard"
)

// Removed searches the cluster for what the minors up to a version take away.
func (s *State) Removed(ctx context.Context, to version.Version) (findings []finding.Finding) {
	oldest, _ := Span(s.Parts)
	if oldest.IsZero() || oldest.Minor >= to.Minor {
		return nil
	}

	for _, member := range s.Members {
		state := s.configs[member.Name]
		node := hazard.Node{Name: member.Name, ControlPlane: member.ControlPlane, Config: state.Active}
		findings = append(findings, hazard.CheckKubernetes(node, oldest, to)...)

		// A staged config gets the new images too.
		if state.Saved != nil {
			node.Config = state.Saved
			findings = append(findings, hazard.CheckKubernetes(node, oldest, to)...)
		}
	}

	for minor := oldest.Minor + 1; minor <= min(to.Minor, hazard.NewestKubernetesMinor); minor++ {
		for _, resource := range hazard.RemovedResources(minor) {
			findings = append(findings, s.storedObjects(ctx, resource, minor)...)
		}
	}

	if to.Minor > hazard.NewestKubernetesMinor {
		findings = append(findings, finding.Finding{
			Code: version.Unknown, Severity: finding.Warning, Object: fmt.Sprintf("kubernetes/1.%d", max(oldest.Minor, hazard.NewestKubernetesMinor)+1),
			Message: "this release does not know which flags and APIs are removed from that version on.", Remedy: "Read its release notes.",
		})
	}

	return append(findings, s.deprecated(ctx, to)...)
}

// Nodes is the members as the version rules see them.
func (s *State) Nodes() []hazard.Node {
	nodes := make([]hazard.Node, len(s.Members))
	for i, member := range s.Members {
		nodes[i] = hazard.Node{Name: member.Name, ControlPlane: member.ControlPlane, Talos: s.Talos[member.Name], Config: s.configs[member.Name].Next()}
	}

	return nodes
}

// storedObjects looks for objects of a resource that a minor removes.
func (s *State) storedObjects(ctx context.Context, resource string, minor int) []finding.Finding {
	parsed, _ := schema.ParseResourceArg(resource)

	list, err := kube.Call(ctx, func(ctx context.Context) (*unstructured.UnstructuredList, error) {
		return s.client.Dynamic.Resource(*parsed).List(ctx, metav1.ListOptions{})
	})

	switch {
	case apierrors.IsNotFound(err), err == nil && len(list.Items) == 0:
		return nil
	case err != nil:
		return []finding.Finding{{
			Code: ChecksIncomplete, Severity: finding.Warning, Object: resource, Remedy: "Read the release notes.",
			Message: fmt.Sprintf("Kubernetes 1.%d removes it, and its objects could not be looked for: %s.", minor, err),
		}}
	default:
		return []finding.Finding{{
			Code: RemovedAPI, Severity: finding.Blocker, Object: resource, Remedy: "Migrate or delete them first.",
			Message: fmt.Sprintf("Kubernetes 1.%d no longer serves it, and it has objects (%d).", minor, len(list.Items)),
		}}
	}
}

func (s *State) deprecated(ctx context.Context, to version.Version) []finding.Finding {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()

	metrics, err := s.client.Discovery().RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
	if err != nil {
		return []finding.Finding{{Code: ChecksIncomplete, Severity: finding.Info, Message: "the API server's record of deprecated requests could not be read: " + err.Error()}}
	}

	return Deprecated(string(metrics), to)
}

var metricLabel = regexp.MustCompile(`(\w+)="([^"]*)"`)

// Deprecated reads from an API server's metrics which of the APIs that go by that version were used since it started.
func Deprecated(metrics string, to version.Version) (findings []finding.Finding) {
	for line := range strings.Lines(metrics) {
		if !strings.HasPrefix(line, "apiserver_requested_deprecated_apis{") {
			continue
		}

		label := map[string]string{}
		for _, match := range metricLabel.FindAllStringSubmatch(line, -1) {
			label[match[1]] = match[2]
		}

		if removal, err := version.Parse(label["removed_release"] + ".0"); err == nil && removal.Major == to.Major && removal.Minor <= to.Minor {
			findings = append(findings, finding.Finding{
				Code: DeprecatedAPI, Severity: finding.Warning, Object: path.Join(label["group"], label["version"], label["resource"]),
				Message: fmt.Sprintf("a client has used it lately, and Kubernetes %s removes it.", removal.Line()),
				Remedy:  "The audit log names the client, in entries annotated k8s.io/removed-release.",
			})
		}
	}

	return findings
}
