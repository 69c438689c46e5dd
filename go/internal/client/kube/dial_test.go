package kube

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	vip         = "192.0.2.100:6443"
	clusterName = "cluster.test"
)

// A fakeServer takes one connection. A nil one refuses it.
type fakeServer func(conn net.Conn)

func silentServer(conn net.Conn) {
	for buffer, err := make([]byte, 4096), error(nil); err == nil; {
		_, err = conn.Read(buffer)
	}
}

// serverFor has a certificate for the name, which is added to the roots.
func serverFor(t *testing.T, name string, roots *x509.CertPool) fakeServer {
	t.Helper()

	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)

	template := &x509.Certificate{DNSNames: []string{name}, NotBefore: time.Now(), NotAfter: time.Now().Add(time.Hour)}
	raw, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)

	parsed, err := x509.ParseCertificate(raw)
	require.NoError(t, err)
	roots.AddCert(parsed)

	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{raw}, PrivateKey: private}}, SessionTicketsDisabled: true}

	return func(conn net.Conn) {
		_ = tls.Server(conn, config).HandshakeContext(t.Context())
		_ = conn.Close()
	}
}

func TestConnectionsMoveToAnAPIServerThatAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		configured fakeServer
		took       time.Duration
	}{
		"the configured address refuses":      {nil, 0},
		"it accepts, and then says nothing":   {silentServer, greetingTimeout},
		"it accepts, and closes with no word": {func(conn net.Conn) { _ = conn.Close() }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				roots := x509.NewCertPool()
				servers := map[string]fakeServer{vip: c.configured, "silent:6443": silentServer, "cp1:6443": serverFor(t, clusterName, roots)}

				dialer := &failoverDialer{
					configured: vip, verified: true, addresses: []string{vip}, trust: &tls.Config{RootCAs: roots, ServerName: clusterName},
					connect: func(_ context.Context, _, address string) (net.Conn, error) {
						if servers[address] == nil {
							return nil, syscall.ECONNREFUSED
						}

						ours, theirs := net.Pipe()
						go servers[address](theirs)

						return ours, nil
					},
				}
				dialer.add([]string{"down:6443", "silent:6443", "cp1:6443"})

				attempt := func() error {
					conn, err := dialer.dial(t.Context(), "tcp", vip)
					if err != nil {
						return err
					}

					defer conn.Close()

					return tls.Client(conn, dialer.trust).HandshakeContext(t.Context())
				}

				began := time.Now()

				for range 3 {
					require.Error(t, attempt())
				}

				require.NoError(t, attempt())
				require.NoError(t, attempt(), "the one that works stays in use")
				assert.Equal(t, c.took+greetingTimeout, time.Since(began))
			})
		})
	}
}

func TestNoFallbackIsUsedWithoutVerification(t *testing.T) {
	dialer := &failoverDialer{configured: vip, addresses: []string{vip}}
	dialer.add([]string{"cp1:6443"})

	assert.Equal(t, []string{vip}, dialer.addresses)
}
