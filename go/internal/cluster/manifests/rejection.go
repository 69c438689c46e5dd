package manifests

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

// webhookTimeout lets an API server that has just restarted reach its webhooks again.
const webhookTimeout = time.Minute

var schemaFault = regexp.MustCompile(`\.\S+: (?:field not declared in schema|expected \w+)`)

// Rejection is why the API server will not take an object, without the values that its own words quote.
// It is empty if the error is no verdict on the object, or one that may change by waiting longer.
func Rejection(object *unstructured.Unstructured, err error, waited time.Duration) string {
	var answer apierrors.APIStatus
	if !errors.As(err, &answer) || apierrors.IsConflict(err) || apierrors.IsUnauthorized(err) {
		return ""
	}

	status := answer.Status()

	// These two come with the status 500, as if the server were in passing trouble.
	misfit := strings.Contains(status.Message, "failed to create typed ")
	webhookDown := strings.Contains(status.Message, "failed calling webhook") && waited >= webhookTimeout

	switch {
	case misfit:
		return withFields("it does not fit its schema", schemaFault.FindAllString(status.Message, -1))
	case webhookDown:
		return status.Message
	case kube.Transient(err):
		return ""
	case apierrors.IsInvalid(err) && status.Details != nil && len(status.Details.Causes) > 0:
		return withFields("it is invalid", invalidFields(status.Details.Causes))
	case object.GetKind() == "Secret":
		return "the API server answers " + http.StatusText(int(status.Code))
	default:
		return status.Message
	}
}

func withFields(verdict string, fields []string) string {
	if len(fields) == 0 {
		return verdict
	}

	return verdict + " (" + finding.Names(fields) + ")"
}

func invalidFields(causes []metav1.StatusCause) (fields []string) {
	for _, cause := range causes {
		fault := string(cause.Type)
		if strings.HasSuffix(cause.Message, "field is immutable") {
			fault = "field is immutable"
		}

		fields = append(fields, cause.Field+": "+fault)
	}

	return fields
}
