package k8supgrade

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	removals "github.com/siderolabs/go-kubernetes/kubernetes/upgrade"
	"github.com/siderolabs/talos/pkg/machinery/client"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/client/kube"
	"daytwo.talos/internal/cluster"
)

// Removed searches the cluster for what the minors up to a version take away.
func (s *Survey) Removed(ctx context.Context, to version.Version) (findings []finding.Finding) {
	oldest, _ := Span(s.Parts)

	for minor := oldest.Minor + 1; minor <= to.Minor && !oldest.IsZero(); minor++ {
		line := fmt.Sprintf("1.%d", minor)

		step, err := removals.NewPath(fmt.Sprintf("1.%d", minor-1), line)
		if err != nil || !step.IsSupported() {
			return slices.Concat(findings, s.deprecated(ctx, to), []finding.Finding{{
				Code: version.Unknown, Severity: finding.Warning, Object: "kubernetes/" + line,
				Message: "this release does not know which flags and APIs are removed from that version on.", Remedy: "Read its release notes.",
			}})
		}

		findings = append(findings, s.removedAPIs(ctx, step, line)...)
		findings = append(findings, slices.Concat(cluster.Each(s.Members, func(member cluster.Member) []finding.Finding {
			return s.removedFlags(ctx, member, step, line)
		})...)...)
	}

	if oldest.Minor < to.Minor {
		findings = append(findings, s.deprecated(ctx, to)...)
	}

	return findings
}

func silent(string, ...any) {}

func (s *Survey) removedAPIs(ctx context.Context, step *removals.Path, line string) []finding.Finding {
	checks, err := removals.NewChecks(step, nil, s.client.Config, nil, nil, silent)
	if err == nil {
		err = kube.Retry(ctx, checks.Run)
	}

	return removedFindings("", line, err)
}

func (s *Survey) removedFlags(ctx context.Context, member cluster.Member, step *removals.Path, line string) []finding.Finding {
	controlPlane, workers := []string(nil), []string{member.Address}
	if member.ControlPlane {
		controlPlane, workers = workers, nil
	}

	return removedFindings(member.Name, line, s.cluster.Talos.Node(member.Address).Read(ctx, func(ctx context.Context, api *client.Client) error {
		checks, err := removals.NewChecks(step, api.COSI, nil, controlPlane, workers, silent)
		if err != nil {
			return err
		}

		return checks.Run(ctx)
	}))
}

func removedFindings(node, line string, err error) (findings []finding.Finding) {
	var removed removals.ComponentRemovedItemsError

	if err != nil && !errors.As(err, &removed) {
		return []finding.Finding{{
			Code: ChecksIncomplete, Severity: finding.Warning, Node: node, Remedy: "Read the release notes.",
			Message: fmt.Sprintf("what Kubernetes %s removes could not be looked for: %s.", line, err),
		}}
	}

	for kind, items := range map[string][]removals.ComponentItem{
		"flag": removed.CLIFlags, "feature gate": removed.FeatureGates, "admission plugin": removed.AdmissionFlags,
	} {
		for _, item := range items {
			findings = append(findings, finding.Finding{
				Code: RemovedFlag, Severity: finding.Blocker, Node: node, Object: item.Value,
				Message: fmt.Sprintf("the %s of %s has this %s, with which %s does not start.", item.Component, node, kind, line),
				Remedy:  "Take it out of the machine config first.",
			})
		}
	}

	for resource, count := range removed.APIResources {
		findings = append(findings, finding.Finding{
			Code: RemovedAPI, Severity: finding.Blocker, Object: resource,
			Message: fmt.Sprintf("Kubernetes %s no longer serves it, and it has objects (%d).", line, count), Remedy: "Migrate or delete them first.",
		})
	}

	return findings
}

func (s *Survey) deprecated(ctx context.Context, to version.Version) []finding.Finding {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()

	metrics, err := s.client.Discovery().RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
	if err != nil {
		return []finding.Finding{{Code: ChecksIncomplete, Severity: finding.Info, Message: "the API server's record of deprecated requests could not be read: " + err.Error()}}
	}

	return Deprecated(string(metrics), to)
}

var metricLabel = regexp.MustCompile(`(\w+)="([^"]*)"`)

// Deprecated reads from an API server's metrics which doomed APIs were used since it started.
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
