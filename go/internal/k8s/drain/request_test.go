package drain_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"daytwo.talos/internal/k8s/drain"
)

func TestReadRefusal(t *testing.T) {
	spent := apierrors.NewTooManyRequests("Cannot evict pod", 10)
	spent.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: "The disruption budget web needs 2 healthy pods"}}

	forbidden := func(text string) error {
		return apierrors.NewForbidden(corev1.Resource("pods"), "web", errors.New(text))
	}

	for name, c := range map[string]struct {
		err  error
		says string
		want drain.Refusal
	}{
		"a budget is named, and not slept on": {spent, "budget web", drain.Refusal{ByBudget: true}},
		"throttling is obeyed":                {apierrors.NewTooManyRequests("slow down", 1), "429", drain.Refusal{Pause: time.Second}},
		"but not for long":                    {apierrors.NewTooManyRequests("slow down", 600), "429", drain.Refusal{Pause: 5 * time.Second}},
		"a lost reply leaves doubt":           {io.ErrUnexpectedEOF, "unexpected EOF", drain.Refusal{InDoubt: true}},
		"so does a server's timeout":          {apierrors.NewTimeoutError("etcd", 0), "etcd", drain.Refusal{InDoubt: true}},
		"two budgets leave none": {
			apierrors.NewInternalError(errors.New("This pod has more than one PodDisruptionBudget")), "more than one", drain.Refusal{},
		},
		"a terminating namespace passes": {forbidden("namespace shop is being terminated"), "terminated", drain.Refusal{}},
		"a webhook may relent":           {forbidden(`admission webhook "x" denied the request`), "webhook", drain.Refusal{}},
		"a missing permission will not":  {forbidden(`User "u" cannot create resource "pods/eviction"`), "cannot create", drain.Refusal{Fatal: true}},
	} {
		t.Run(name, func(t *testing.T) {
			got := drain.ReadRefusal(c.err)
			assert.Contains(t, got.Text, c.says)

			got.Text = ""
			assert.Equal(t, c.want, got)
		})
	}
}
