// Package gate evaluates an operator's own conditions, written in CEL, on any
// Kubernetes resource, and holds ready-made ones for common add-ons.
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"daytwo.talos/internal/base/finding"
)

// Spec is a gate as the operator writes it.
type Spec struct {
	Name          string   `option:"name" required:"true" doc:"Names the gate in findings. Without a condition, it picks a ready-made gate: V(cilium), V(flux), V(rook-ceph), V(longhorn) or V(cloudnative-pg)."`
	APIVersion    string   `option:"api_version" doc:"Such as V(apps/v1). A group alone means its preferred version. The default is V(v1)."`
	Kind          string   `option:"kind" doc:"The kind of the objects."`
	Namespace     string   `option:"namespace" doc:"Where to look. The default is every namespace."`
	ObjectName    string   `option:"object_name" doc:"Judge only the objects of this name."`
	LabelSelector string   `option:"label_selector" doc:"Judge only the objects with these labels, written as for kubectl."`
	FieldSelector string   `option:"field_selector" doc:"Judge only the objects with these fields, written as for kubectl."`
	Condition     string   `option:"condition" doc:"CEL over C(self), the object. It gives true if the object is sound, or else a list of its problems, which is empty if it is."`
	Message       string   `option:"message" doc:"CEL that gives the text for an object whose condition is false."`
	ReadingTime   string   `option:"reading_time" doc:"CEL that gives the time at which the object's status was read. A reading from before O(since) does not count."`
	Allow         []string `option:"allow" doc:"Problems that may pass, by the name before their colon. For V(rook-ceph), health warnings such as V(RECENT_CRASH) and flags such as V(noout)."`
	AllowEmpty    bool     `option:"allow_empty" default:"false" doc:"Whether the gate passes when there is no such object, or no such kind."`

	// extent counts the parts that a problem of a ready-made gate has taken out.
	extent func(object *unstructured.Unstructured, problem string) int
	// cleanup says how to delete an object that can outlive its node.
	cleanup func(object *unstructured.Unstructured) string
	// replenished marks Longhorn's volumes, whose lost replicas are replaced only after a delay.
	replenished bool
}

// UnmarshalText reads the name of a ready-made gate.
func (s *Spec) UnmarshalText(text []byte) error {
	*s = Spec{Name: strings.TrimSpace(string(text))}

	return nil
}

// Compile checks the gates and prepares them, reporting every mistake at once. A gate may make several checks.
func Compile(specs []Spec) ([]*Check, error) {
	var (
		checks   []*Check
		mistakes []error
	)

	for _, spec := range specs {
		parts, err := spec.expand()

		for _, part := range parts {
			check, compileErr := compile(part)
			checks, err = append(checks, check), cmp.Or(err, compileErr)
		}

		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("gates: %s: %w", spec.Name, err))
		}
	}

	if len(mistakes) > 0 {
		return nil, finding.Failf(finding.InvalidArgument, "%w", errors.Join(mistakes...))
	}

	return checks, nil
}

func (s Spec) expand() ([]Spec, error) {
	if _, err := labels.Parse(s.LabelSelector); err != nil {
		return nil, fmt.Errorf("label_selector: %w", err)
	}

	if _, err := fields.ParseSelector(s.FieldSelector); err != nil {
		return nil, fmt.Errorf("field_selector: %w", err)
	}

	switch {
	case strings.Count(s.APIVersion, "/") > 1:
		return nil, fmt.Errorf("api_version: %q is not a group and version such as apps/v1", s.APIVersion)
	case s.Kind != "" && s.Condition != "":
		s.APIVersion = cmp.Or(s.APIVersion, "v1")

		return []Spec{s}, nil
	case s.APIVersion+s.Kind+s.Condition+s.Message+s.ReadingTime != "":
		return nil, errors.New("a gate of your own needs both kind and condition")
	default:
		return s.readyMade()
	}
}

func joinSelectors(selectors ...string) string {
	return strings.Trim(strings.Join(selectors, ","), ",")
}
