package gate

import (
	"cmp"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/ext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/base/finding"
)

const (
	// costLimit is Kubernetes's own for one expression.
	costLimit      = 1_000_000
	longestMessage = 300
)

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("self", cel.DynType), cel.Variable("allow", cel.ListType(cel.StringType)),
		cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true), ext.Strings(), ext.Bindings(), ext.Sets(),
	)
})

// Check is a compiled condition on the objects of one kind.
type Check struct {
	Spec

	condition, message, readingTime cel.Program
}

// Failure is one way in which a gate does not pass.
type Failure struct {
	Gate string
	// Key stays the same for as long as it is the same problem.
	Key string
	// Extent is how many parts are out, such as OSDs, where the gate can tell.
	Extent int
	// Node is the node that the object belongs to, if any.
	Node    string
	Message string
	// Stale marks an object whose reading is too old to say anything.
	Stale bool
	// Cleanup is set for an operator's own record of a node. If that node has left the cluster, nothing is wrong, and
	// this says how to delete the record.
	Cleanup string
	// RepairAt is when the operator begins to repair the object if it has lost a node for good. It is zero if unknown.
	RepairAt time.Time
}

func compile(spec Spec) (check *Check, err error) {
	check = &Check{Spec: spec}

	if check.condition, err = program("condition", spec.Condition, cel.BoolType, cel.ListType(cel.DynType)); err != nil {
		return nil, err
	}

	if check.message, err = program("message", spec.Message, cel.StringType); err != nil {
		return nil, err
	}

	check.readingTime, err = program("reading_time", spec.ReadingTime, cel.StringType, cel.TimestampType)

	return check, err
}

func program(option, source string, wanted ...*cel.Type) (cel.Program, error) {
	env, err := environment()
	if err != nil || source == "" {
		return nil, err
	}

	tree, issues := env.Compile(source)
	if issues.Err() != nil {
		return nil, fmt.Errorf("%s is not valid CEL: %w", option, issues.Err())
	}

	given := tree.OutputType()
	if given.Kind() != cel.DynKind && !slices.ContainsFunc(wanted, func(t *cel.Type) bool { return t.Kind() == given.Kind() }) {
		return nil, fmt.Errorf("%s must give a %s, not a %s", option, wanted[0], given)
	}

	return env.Program(tree, cel.CostLimit(costLimit))
}

// Judge evaluates one object. An expression that cannot be evaluated, as on a
// status that has not been written yet, counts as a failure.
func (c *Check) Judge(object *unstructured.Unstructured, since time.Time) []Failure {
	subject := c.Kind + " " + path.Join(object.GetNamespace(), object.GetName())
	base := Failure{Gate: c.Name, Node: nodeOf(object), Key: c.identity(object)}

	if c.cleanup != nil {
		base.Cleanup = c.cleanup(object)
	}

	fail := func(name, text string, stale bool) Failure {
		// An expression, or its error, could quote the data.
		if object.GetKind() == "Secret" {
			name, text = "", "its condition is not met"
		}

		failure := base
		failure.Key, failure.Message, failure.Stale = strings.TrimSpace(base.Key+" "+name), subject+": "+finding.Shorten(text, longestMessage), stale

		if c.extent != nil {
			failure.Extent = c.extent(object, text)
		}

		return failure
	}

	if why := c.staleness(object, since); why != "" {
		return []Failure{fail("", why, true)}
	}

	value, err := c.eval(c.condition, object)
	if err != nil {
		return []Failure{fail("", "its condition could not be evaluated: "+err.Error(), false)}
	}

	if passes, isBool := value.Value().(bool); isBool {
		if passes {
			return nil
		}

		return []Failure{fail("", c.explain(object), false)}
	}

	native, err := value.ConvertToNative(reflect.TypeFor[[]string]())
	if err != nil {
		return []Failure{fail("", "its condition gave neither true, false nor a list of strings", false)}
	}

	var failures []Failure

	problems, _ := native.([]string)
	for _, problem := range slices.Sorted(slices.Values(problems)) {
		if name, _, _ := strings.Cut(problem, ":"); !slices.Contains(c.Allow, name) {
			failures = append(failures, fail(name, problem, false))
		}
	}

	return failures
}

func (c *Check) eval(expression cel.Program, object *unstructured.Unstructured) (ref.Val, error) {
	value, _, err := expression.Eval(map[string]any{"self": object.Object, "allow": c.Allow})

	return value, err
}

func (c *Check) explain(object *unstructured.Unstructured) string {
	if c.message != nil {
		if value, err := c.eval(c.message, object); err == nil {
			return fmt.Sprint(value.Value())
		}
	}

	return "it is not true that " + strings.Join(strings.Fields(c.Condition), " ")
}

func (c *Check) staleness(object *unstructured.Unstructured, since time.Time) string {
	if c.readingTime == nil || since.IsZero() {
		return ""
	}

	value, err := c.eval(c.readingTime, object)
	if err == nil {
		value = value.ConvertToType(cel.TimestampType)
	}

	var read time.Time
	if err == nil {
		read, _ = value.Value().(time.Time)
	}

	switch wanted := since.UTC().Format(time.RFC3339); {
	case read.IsZero():
		return fmt.Sprintf("it has no time of reading in %s, and one after %s is needed", c.ReadingTime, wanted)
	case read.Before(since):
		return fmt.Sprintf("it was last read at %s, and a reading after %s is needed", read.UTC().Format(time.RFC3339), wanted)
	default:
		return ""
	}
}

// identity knows a DaemonSet's pod by its node, since the name changes when it is made anew.
func (c *Check) identity(object *unstructured.Unstructured) string {
	name := object.GetName()
	if owner := metav1.GetControllerOf(object); owner != nil && owner.Kind == "DaemonSet" {
		name = owner.Name + "@" + cmp.Or(nodeOf(object), name)
	}

	return fmt.Sprintf("gate %s %s %s", c.Name, c.Kind, path.Join(object.GetNamespace(), name))
}

func nodeOf(object *unstructured.Unstructured) string {
	if object.GetKind() == "Node" {
		return object.GetName()
	}

	name, _, _ := unstructured.NestedString(object.Object, "spec", "nodeName")

	return name
}

// absent is the verdict when there is nothing to judge.
func (c *Check) absent(why string) []Failure {
	if c.AllowEmpty {
		return nil
	}

	return []Failure{{Gate: c.Name, Key: fmt.Sprintf("gate %s %s absent", c.Name, c.Kind), Message: why}}
}
