package upgrade

import (
	"context"
	"fmt"
	"slices"

	"github.com/siderolabs/talos/pkg/machinery/api/common"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/talos"
)

// Pull has a node fetch the installer images that it lacks, and returns a finding for each that it cannot get.
func Pull(ctx context.Context, tracker *progress.Tracker, node talos.Node, name string, images []string, check bool) []finding.Finding {
	// If the list fails, so will the pull, with the better message.
	present, _ := node.Images(ctx, common.ContainerdNamespace_NS_SYSTEM)

	var findings []finding.Finding

	for _, image := range images {
		if slices.Contains(present, image) {
			continue
		}

		var err error

		if !check {
			done := tracker.Step(name, "pull "+image)
			err = node.Pull(ctx, common.ContainerdNamespace_NS_SYSTEM, image)

			done()
		}

		if err == nil {
			tracker.MarkChanged()

			continue
		}

		failure := finding.Finding{
			Code: finding.Reason(err), Severity: finding.Blocker, Final: true, Node: name, Message: fmt.Sprintf("cannot pull %s: %s", image, err),
		}

		if failure.Code == finding.Unexpected {
			failure.Code, failure.Remedy = ImageUnavailable, "Check the version, and that the node can reach the registry. For a mirror, set factory or image."
		}

		findings = append(findings, failure)
	}

	return findings
}
