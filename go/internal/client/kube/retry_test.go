package kube_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/client/kube"
)

var nodes = corev1.Resource("nodes")

func TestAnErrorThatNoWaitMendsEndsACallAtOnce(t *testing.T) {
	for want, err := range map[string]error{
		"talos_etcd_defrag":       apierrors.NewInternalError(errors.New("etcdserver: mvcc: database space exceeded")),
		"encryption secret":       apierrors.NewInternalError(errors.New("unable to transform key: no matching prefix found")),
		"the kubeconfig's server": &url.Error{Op: "Get", Err: http.ErrSchemeMismatch},
		"forbidden":               apierrors.NewForbidden(nodes, "w1", errors.New("no")),
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()

			require.ErrorContains(t, kube.Retry(ctx, func(context.Context) error { return err }), want)
			assert.NoError(t, ctx.Err(), want)
		})
	}
}

func TestUpdateRidesOutConflictsAndOutagesButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		script := []error{apierrors.NewConflict(nodes, "w1", io.EOF), apierrors.NewServiceUnavailable("starting"), apierrors.NewAlreadyExists(nodes, "w1"), nil}
		attempts := 0

		last, err := kube.Update(t.Context(), func(context.Context) (int, error) {
			attempts++

			return attempts, script[attempts-1]
		})
		require.NoError(t, err)
		assert.Equal(t, 4, last)

		_, err = kube.Update(t.Context(), func(context.Context) (int, error) { return 0, apierrors.NewNotFound(nodes, "w1") })
		assert.True(t, apierrors.IsNotFound(err))
	})
}

type throttlingServer struct{}

func (throttlingServer) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}

	return &http.Response{
		StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"8"}}, Body: io.NopCloser(strings.NewReader("Too many requests")),
	}, nil
}

func TestAServerThatKeepsAnswering429IsSaidToThrottle(t *testing.T) {
	client, err := kube.ForConfig(&rest.Config{Host: "https://127.0.0.1", WrapTransport: func(http.RoundTripper) http.RoundTripper { return throttlingServer{} }})
	require.NoError(t, err)

	synctest.Test(t, func(t *testing.T) {
		_, err := client.NodesWithin(t.Context(), 10*time.Second)
		require.ErrorContains(t, err, "throttling")
		assert.NotContains(t, err.Error(), "did not answer")

		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()

		_, err = client.Nodes(ctx)
		require.ErrorIs(t, err, kube.ErrThrottled)
		assert.Equal(t, finding.Timeout, finding.Reason(err))
		assert.True(t, client.Throttled())
	})
}

// revokedSource serves one list, and then refuses everything.
type revokedSource struct{ listed atomic.Bool }

func (s *revokedSource) List(context.Context, metav1.ListOptions) (*corev1.NodeList, error) {
	if s.listed.Swap(true) {
		return nil, apierrors.NewUnauthorized("the token has expired")
	}

	return &corev1.NodeList{}, nil
}

func (*revokedSource) Watch(context.Context, metav1.ListOptions) (watch.Interface, error) {
	return nil, apierrors.NewUnauthorized("the token has expired")
}

func TestAWatchEndsWhenItsCredentialsAreRevoked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()

		err := kube.Until(ctx, &revokedSource{}, kube.Named("w1"), func([]*corev1.Node) bool { return false })
		assert.Equal(t, finding.Credentials, finding.Reason(err))
	})
}
