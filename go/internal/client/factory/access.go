package factory

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"time"

	"daytwo.talos/internal/base/finding"
)

const defaultTimeout = 30 * time.Second

// Access is what it takes to reach a private factory. The zero value suits the public one.
type Access struct {
	// URL is the root of the API, if that is not where the images are.
	URL string
	// CA holds certificates in PEM that are trusted besides the system's.
	CA []byte
	// Password without a Username is sent as a Bearer token.
	Username, Password string
	// Timeout bounds one call with its retries.
	Timeout time.Duration
}

func (a Access) httpClient() (*http.Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}

	if len(a.CA) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}

		if !roots.AppendCertsFromPEM(a.CA) {
			return nil, finding.Failf(finding.InvalidArgument, "factory_ca holds no certificate in PEM")
		}

		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}

	return &http.Client{Transport: transport}, nil
}

func (a Access) authorize(request *http.Request) {
	switch {
	case a.Username != "":
		request.SetBasicAuth(a.Username, a.Password)
	case a.Password != "":
		request.Header.Set("Authorization", "Bearer "+a.Password)
	}
}
