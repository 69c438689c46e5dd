package image

import (
	"context"
	"fmt"
	"slices"

	"github.com/siderolabs/talos/pkg/machinery/api/common"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/grpc/codes"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/talos"
)

// Unavailable is the code for an image that a node cannot get.
var Unavailable = finding.Define("image_unavailable", "A node cannot pull an image.")

// Namespace is one of a node's two image stores.
type Namespace = common.ContainerdNamespace

// The namespaces.
const (
	// System holds the installer, the kubelet and etcd.
	System = common.ContainerdNamespace_NS_SYSTEM
	// Pods holds what the kubelet runs.
	Pods = common.ContainerdNamespace_NS_CRI
)

// Pull has a node fetch the images that it lacks, and returns a finding for each that it cannot get.
func Pull(ctx context.Context, tracker *progress.Tracker, node talos.Node, name string, namespace Namespace, images []string, check bool) []finding.Finding {
	if len(images) == 0 {
		return nil
	}

	// If the list fails, so will the pull, with the better message.
	present, _ := node.Images(ctx, namespace)

	var findings []finding.Finding

	for _, image := range images {
		if slices.Contains(present, talos.StoredName(image)) {
			continue
		}

		var err error

		if !check {
			done := tracker.Step(name, "pull "+image)
			err = retryPull(ctx, func() error { return node.Pull(ctx, namespace, image) })

			done()
		}

		if err == nil {
			tracker.MarkChanged()

			continue
		}

		// Pulling ahead is only a precaution.
		if client.StatusCode(err) == codes.Unimplemented {
			continue
		}

		failure := finding.Finding{
			Code: finding.Reason(err), Severity: finding.Blocker, Final: true, Node: name, Message: fmt.Sprintf("cannot pull %s: %s", image, err),
		}

		if failure.Code == finding.Unexpected {
			failure.Code, failure.Remedy = Unavailable, "Check the version, and that the node can reach the registry. For a mirror, set factory or image."
		}

		findings = append(findings, failure)
	}

	return findings
}
