package install_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"github.com/siderolabs/go-api-signature/pkg/message"
	"github.com/siderolabs/go-api-signature/pkg/pgp"
	"github.com/siderolabs/go-api-signature/pkg/serviceaccount"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"daytwo.talos/internal/labtest"
)

// startOmni stands in for Omni: it passes on to the lab only those calls that the key has signed. It returns a talosconfig.
func startOmni(t *testing.T, lab *labtest.Lab, key *pgp.Key) string {
	t.Helper()

	decode := func(text string) []byte {
		decoded, err := base64.StdEncoding.DecodeString(text)
		require.NoError(t, err)

		return decoded
	}

	admin, roots := talosconfigOf(t, lab), x509.NewCertPool()
	certificate, err := tls.X509KeyPair(decode(admin.Crt), decode(admin.Key))
	require.NoError(t, err)
	require.True(t, roots.AppendCertsFromPEM(decode(admin.CA)))

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: net.JoinHostPort(lab.Node(t, "cp1"), "50000")})
	proxy.Transport = &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: []tls.Certificate{certificate}}}

	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		headers := metadata.MD{}
		for name, values := range r.Header {
			headers.Append(name, values...)
		}

		if message.NewGRPC(headers, r.URL.Path).VerifySignature(key) != nil {
			http.Error(w, "invalid signature", http.StatusUnauthorized)

			return
		}

		proxy.ServeHTTP(w, r)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})

	return writeTemp(t, "omni", "context: omni\ncontexts:\n  omni: {endpoints: [%q], ca: %s, cluster: lab, auth: {siderov1: {identity: ops@example.org}}}",
		server.URL, base64.StdEncoding.EncodeToString(authority))
}

func serviceAccount(t *testing.T) (key *pgp.Key, variable string) {
	t.Helper()

	key, err := pgp.GenerateKey("ansible", "", "ansible@example.org", time.Hour)
	require.NoError(t, err)

	encoded, err := serviceaccount.Encode("ansible", key)
	require.NoError(t, err)

	return key, "OMNI_SERVICE_ACCOUNT_KEY=" + encoded
}

func TestOmniTakesAServiceAccountKeyAndNeverOpensABrowser(t *testing.T) {
	key, known := serviceAccount(t)
	_, unknown := serviceAccount(t)
	talosconfig := startOmni(t, shared.Get(t), key)

	browsers := t.TempDir()
	for _, name := range []string{"xdg-open", "open"} {
		writeScript(t, filepath.Join(browsers, name), "echo >"+filepath.Join(browsers, "opened"))
	}

	info := func(env ...string) labtest.Result {
		return runModule(t, append(env, "PATH="+browsers), "talos_info", labtest.Args{"talosconfig": talosconfig})
	}

	assert.Equal(t, true, info(known).OK(t).Get("nodes.1.reachable"))
	assert.Contains(t, info().Fails(t, "credentials").Msg, "needs a service account key in OMNI_SERVICE_ACCOUNT_KEY")
	assert.Contains(t, info("OMNI_SERVICE_ACCOUNT_KEY=").Fails(t, "credentials").Msg, "OMNI_SERVICE_ACCOUNT_KEY")
	info(unknown).Fails(t, "credentials")
	assert.NoFileExists(t, filepath.Join(browsers, "opened"))
}
