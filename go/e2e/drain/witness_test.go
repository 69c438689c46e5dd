package drain_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"

	"daytwo.talos/internal/labtest"
)

// watchEndpoints puts a Service in front of the app. The function returned gives the fewest ready endpoints that the
// Service has had since, once none is left on node a.
func (s *stage) watchEndpoints(app string) (fewest func() int) {
	s.create(&corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: app},
		Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: map[string]string{"app": app}, Ports: []corev1.ServicePort{{Port: 80}}},
	})

	source, own := s.kube.DiscoveryV1().EndpointSlices(s.namespace), metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + app}
	count := func(slice *discoveryv1.EndpointSlice) (all, onA int) {
		for _, endpoint := range slice.Endpoints {
			if *endpoint.Conditions.Ready {
				all++
			}

			if *endpoint.NodeName == s.a {
				onA++
			}
		}

		return all, onA
	}

	labtest.Eventually(s, "the endpoints", func() bool {
		list, err := source.List(s.Context(), own)
		require.NoError(s, err)

		if len(list.Items) != 1 {
			return false
		}

		all, _ := count(&list.Items[0])
		if all == s.ready(app) {
			own.ResourceVersion = list.Items[0].ResourceVersion
		}

		return own.ResourceVersion != ""
	})

	own.TimeoutSeconds = new(int64(2 * labtest.Patience.Seconds()))
	watcher, err := source.Watch(s.Context(), own)
	require.NoError(s, err)
	s.Cleanup(watcher.Stop)

	return func() int {
		least := math.MaxInt

		for event := range watcher.ResultChan() {
			require.Equal(s, watch.Modified, event.Type)

			all, onA := count(event.Object.(*discoveryv1.EndpointSlice))
			if least = min(least, all); onA == 0 {
				return least
			}
		}

		require.FailNow(s, "the endpoints never left the node")

		return 0
	}
}

// A proxy stands between a module and the API server.
type proxy struct {
	options   args
	server    *httptest.Server
	forward   http.Handler
	evictions atomic.Int32
	refusals  atomic.Int32
}

// proxy passes on each request that intercept does not answer. Evicting names the pod if the request is an eviction.
func (s *stage) proxy(intercept func(w http.ResponseWriter, r *http.Request, evicting string) (answered bool)) *proxy {
	config := s.lab.RESTConfig(s)
	target, err := url.Parse(config.Host)
	require.NoError(s, err)

	p, forward := &proxy{}, httputil.NewSingleHostReverseProxy(target)
	forward.FlushInterval = -1
	forward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	forward.ModifyResponse = func(response *http.Response) error {
		if response.StatusCode == http.StatusTooManyRequests {
			p.refusals.Add(1)
		}

		return nil
	}
	forward.Transport, err = rest.TransportFor(config)
	require.NoError(s, err)

	p.forward = forward
	p.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var evicting string

		if path, found := strings.CutSuffix(r.URL.Path, "/eviction"); found {
			evicting = path[strings.LastIndex(path, "/")+1:]
			p.evictions.Add(1)
		}

		if intercept == nil || !intercept(w, r, evicting) {
			forward.ServeHTTP(w, r)
		}
	}))

	s.Cleanup(func() {
		p.server.CloseClientConnections()
		p.server.Close()
	})

	p.options = args{"kubeconfig_content": fmt.Sprintf(
		`{"current-context":"x","contexts":[{"name":"x","context":{"cluster":"x"}}],"clusters":[{"name":"x","cluster":{"server":%q}}]}`, p.server.URL)}

	return p
}

func (p *proxy) with(options args) args {
	return withEntry(options, "kubeconfig_content", p.options["kubeconfig_content"])
}

func answer(w http.ResponseWriter, err *apierrors.StatusError) bool {
	status := err.Status()
	status.APIVersion, status.Kind = "v1", "Status"

	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))

	return json.NewEncoder(w).Encode(status) == nil
}
