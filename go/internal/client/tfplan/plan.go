// Package tfplan makes, judges and applies saved OpenTofu and Terraform plans.
//
// A plan holds every secret of the state. Only addresses, attribute names and
// the values that the caller asks for by name ever leave this package.
package tfplan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Plan is the part of `show -json` that the check needs.
type Plan struct {
	FormatVersion string     `json:"format_version"`
	Errored       bool       `json:"errored"`
	PlannedValues *struct{}  `json:"planned_values"`
	Resources     []resource `json:"resource_changes"`
	Invocations   []resource `json:"action_invocations"`
	Outputs       map[string]struct {
		Before       any `json:"before"`
		After        any `json:"after"`
		AfterUnknown any `json:"after_unknown"`
	} `json:"output_changes"`
	PriorState struct {
		Values struct {
			Root module `json:"root_module"`
		} `json:"values"`
	} `json:"prior_state"`
}

type module struct {
	Resources []resource `json:"resources"`
	Children  []module   `json:"child_modules"`
}

type resource struct {
	Address         string `json:"address"`
	PreviousAddress string `json:"previous_address"`
	Mode            string `json:"mode"`
	Type            string `json:"type"`
	Name            string `json:"name"`
	Index           any    `json:"index"`
	Deposed         string `json:"deposed"`
	Change          struct {
		Actions         []string  `json:"actions"`
		Importing       *struct{} `json:"importing"`
		Before          any       `json:"before"`
		After           any       `json:"after"`
		BeforeSensitive any       `json:"before_sensitive"`
		AfterSensitive  any       `json:"after_sensitive"`
	} `json:"change"`
}

const howToShow = "Make it with `tofu show -json PLAN` or `terraform show -json PLAN`"

// Parse reads the output of `show -json`. Its errors quote nothing from the input.
func Parse(data []byte) (*Plan, error) {
	if bytes.HasPrefix(data, []byte("PK")) {
		return nil, errors.New("it is the saved plan itself, not its JSON form. " + howToShow)
	}

	var plan Plan

	if json.Unmarshal(data, &plan) != nil {
		return nil, errors.New("it is not one whole JSON plan. " + howToShow)
	}

	major, _, _ := strings.Cut(plan.FormatVersion, ".")

	switch number, err := strconv.ParseUint(major, 10, 8); {
	case err != nil, plan.PlannedValues == nil && plan.Resources == nil:
		return nil, errors.New("it is JSON, but not a plan (without a plan file, show prints the state). " + howToShow)
	case number > 1:
		return nil, fmt.Errorf("it has plan format %d, and this release reads format 1", number)
	case plan.Errored:
		return nil, errors.New("planning failed, so the plan is incomplete and cannot be applied")
	}

	return &plan, nil
}

// Actions that the check tells apart. Any other is passed on as the plan words it.
const (
	actionReplace = "replace"
	actionCreate  = "create"
	actionDelete  = "delete"
)

// action is what the plan does to the resource, or empty if it does nothing.
func (r resource) action() string {
	actions := r.Change.Actions

	switch {
	case len(actions) == 2 && slices.Contains(actions, actionCreate) && slices.Contains(actions, actionDelete):
		return actionReplace
	case slices.Equal(actions, []string{"read"}), r.Mode == "data":
		return ""
	case len(actions) == 0:
		return "change"
	case !slices.Equal(actions, []string{"no-op"}):
		return strings.Join(actions, " and ")
	case r.Change.Importing != nil:
		return "import"
	case r.PreviousAddress != "" && r.PreviousAddress != r.Address:
		return "move"
	default:
		return ""
	}
}

func (m module) all() []resource {
	resources := slices.Clone(m.Resources)
	for _, child := range m.Children {
		resources = append(resources, child.all()...)
	}

	return resources
}

// descend follows a path such as disk.0.datastore_id. It stops early at the
// value true, which is how a plan marks a whole subtree as sensitive.
func descend(value any, path string) any {
	for key := range strings.SplitSeq(path, ".") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[key]
		case []any:
			index, err := strconv.Atoi(key)
			if err != nil || index < 0 || index >= len(parent) {
				return nil
			}

			value = parent[index]
		case bool:
			return parent
		default:
			return nil
		}
	}

	return value
}

// shown is an attribute's value as it may be printed.
func (r resource) shown(value any, path string) string {
	if descend(r.Change.BeforeSensitive, path) == true || descend(r.Change.AfterSensitive, path) == true {
		return "(sensitive)"
	}

	switch scalar := value.(type) {
	case string:
		return scalar
	case float64:
		return strconv.FormatFloat(scalar, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(scalar)
	default:
		return "(not a single value)"
	}
}
