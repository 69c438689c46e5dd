package drain

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Refusal is what a failed eviction means.
type Refusal struct {
	// Text is a sentence for the operator.
	Text string
	// ByBudget is set if a disruption budget refused, which a 429 alone does not show.
	ByBudget bool
	// InDoubt is set if the eviction may have been made.
	InDoubt bool
	// Fatal is set if the credentials are at fault.
	Fatal bool
	// Remedy is set if something else is, which waiting cannot change.
	Remedy string
	// Pause is the wait that a throttling server asked for.
	Pause time.Duration
}

// ReadRefusal interprets an eviction's error.
func ReadRefusal(err error) Refusal {
	var known apierrors.APIStatus

	switch {
	case errors.Is(err, errGone), apierrors.IsNotFound(err):
		return Refusal{Text: "It is gone already."}
	case !errors.As(err, &known):
		return Refusal{Text: fmt.Sprintf("The last attempt failed: %v.", err), InDoubt: true}
	}

	status := known.Status()

	if cause, found := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); found {
		return Refusal{Text: strings.TrimSuffix(cause.Message, ".") + ".", ByBudget: true}
	}

	if status.Code == http.StatusTooManyRequests && !strings.Contains(status.Message, "denied the request") {
		seconds, _ := apierrors.SuggestsClientDelay(err)

		return Refusal{Text: "The API server answered 429: " + status.Message, Pause: min(time.Duration(seconds)*time.Second, budgetRetryInterval)}
	}

	return Refusal{
		Text:    "The API server answered: " + status.Message,
		Remedy:  remedyFor(status),
		InDoubt: status.Code >= http.StatusInternalServerError && !strings.Contains(status.Message, "more than one PodDisruptionBudget"),
		Fatal:   apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) && strings.Contains(status.Message, " resource \"pods"),
	}
}

// remedyFor is empty for a refusal that may pass. Operators swap budgets, and deny an eviction through a webhook while
// they move the pod themselves. A ValidatingAdmissionPolicy has no such controller behind it.
func remedyFor(status metav1.Status) string {
	switch says := func(text string) bool { return strings.Contains(status.Message, text) }; {
	case says("admission webhook"):
		return ""
	case says("ValidatingAdmissionPolicy") && says("denied request"):
		return "Exempt the pod from that policy, or leave it on the node with a rule that has action: skip."
	case says("database space exceeded"):
		return "etcd is full: free space with talos_etcd_defrag."
	case status.Code == http.StatusBadRequest, status.Code == http.StatusMethodNotAllowed:
		return "Check that no proxy between here and the API server rewrites or blocks the request."
	default:
		return ""
	}
}
