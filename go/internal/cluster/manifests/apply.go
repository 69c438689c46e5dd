package manifests

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/base/progress"
	"daytwo.talos/internal/client/kube"
)

// Apply makes the plan's changes, and returns those that it made. It is safe to repeat.
func (p Plan) Apply(ctx context.Context, client *kube.Client, tracker *progress.Tracker) (done Plan, err error) {
	acting := p.Acting()
	if len(acting) == 0 {
		return nil, nil
	}

	api, err := discover(ctx, client)
	if err != nil {
		return nil, err
	}

	slices.SortStableFunc(acting, func(a, b Change) int { return cmp.Compare(a.rank(), b.rank()) })

	for _, change := range acting {
		end := tracker.Step("", change.Action+" "+change.Object)

		if change.Action == Prune {
			err = api.prune(ctx, change)
		} else {
			_, err = api.apply(ctx, change.desired, true)
		}

		end()

		if err != nil {
			return done, fmt.Errorf("cannot %s %s: %w", change.Action, change.Object, err)
		}

		tracker.MarkChanged()

		done = append(done, change)
	}

	return done, nil
}

// rank puts what pods need before the pods, and deletions last.
func (c Change) rank() int {
	switch {
	case c.Action == Prune:
		return 3
	case c.desired.GetKind() == "Namespace", c.desired.GetKind() == "CustomResourceDefinition":
		return 0
	case isWorkload(c.desired):
		return 2
	default:
		return 1
	}
}

func isWorkload(object *unstructured.Unstructured) bool {
	return object != nil && object.GetAPIVersion() == "apps/v1" && (object.GetKind() == "DaemonSet" || object.GetKind() == "Deployment")
}

// AwaitRollouts waits until the workloads among the changes have replaced all their pods.
func (p Plan) AwaitRollouts(ctx context.Context, client *kube.Client, tracker *progress.Tracker) error {
	for _, change := range p {
		if !isWorkload(change.desired) {
			continue
		}

		resource := change.desired.GroupVersionKind().GroupVersion().WithResource("deployments")
		if change.desired.GetKind() == "DaemonSet" {
			resource.Resource = "daemonsets"
		}

		end, lacking := tracker.Step("", "wait for "+change.Object+" to roll out"), "it could not be read"

		err := kube.Until(ctx, client.Dynamic.Resource(resource).Namespace(change.desired.GetNamespace()), kube.Named(change.desired.GetName()),
			func(found []*unstructured.Unstructured) bool {
				if lacking = "it is gone"; len(found) > 0 {
					lacking = Rolling(found[0])
				}

				return lacking == ""
			})

		end()

		if err != nil {
			return fmt.Errorf("%s has not rolled out, as %s: %w", change.Object, lacking, err)
		}
	}

	return nil
}

// Rolling says what a DaemonSet's or Deployment's rollout still lacks, or is empty.
// Whether the new pods are Ready is for the health gates to judge.
func Rolling(workload *unstructured.Unstructured) string {
	number := func(fields ...string) int64 {
		value, _, _ := unstructured.NestedInt64(workload.Object, fields...)

		return value
	}

	updated, wanted := number("status", "updatedReplicas"), max(number("spec", "replicas"), number("status", "replicas"))
	if workload.GetKind() == "DaemonSet" {
		updated, wanted = number("status", "updatedNumberScheduled"), number("status", "desiredNumberScheduled")
	}

	strategy, _, _ := unstructured.NestedString(workload.Object, "spec", "updateStrategy", "type")

	switch {
	case number("status", "observedGeneration") < workload.GetGeneration():
		return "its controller has not seen the change"
	case updated < wanted && strategy != "OnDelete":
		return fmt.Sprintf("%d of %d pods are new", updated, wanted)
	default:
		return ""
	}
}
