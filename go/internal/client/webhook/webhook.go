// Package webhook calls an HTTP service with JSON, at a URL that no error shows.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/wait"
)

const (
	attempts     = 3
	largestReply = 64 << 20
)

// Service is where calls go.
type Service struct {
	URL     *url.URL
	Headers map[string]string
	client  *http.Client
}

// Open checks the URL, and reads a CA's certificate if a path is given. The option's name is for errors.
func Open(option, address string, headers map[string]string, caFile string) (Service, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return Service{}, finding.Failf(finding.InvalidArgument, "%s must be a URL that begins with https:// or http://", option)
	}

	transport := http.DefaultTransport.(*http.Transport).Clone() //nolint:forcetypeassert // The standard library's is one.

	if caFile != "" {
		file, err := text.ReadFile(caFile, text.Kubeconfig)
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}

		if err != nil || !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(file.Text) {
			return Service{}, finding.Failf(finding.InvalidArgument, "ca_cert: %w", cmp.Or(err, errors.New("the file holds no certificate")))
		}
	}

	// A redirect would turn a POST into a GET that seems to succeed.
	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

	return Service{URL: parsed, Headers: headers, client: client}, nil
}

// Secrets are the parts of the URL and the headers that let someone in.
func (s Service) Secrets() []string {
	password, _ := s.URL.User.Password()

	return append(slices.Collect(maps.Values(s.Headers)), s.URL.String(), password, s.URL.RawQuery)
}

// StatusError is an answer other than success. Its body is left out, since servers quote the URL.
type StatusError struct{ Code int }

func (e *StatusError) Error() string {
	return fmt.Sprintf("it answered %d %s", e.Code, http.StatusText(e.Code))
}

// Call sends a request once. Body and reply may be nil.
func (s Service) Call(ctx context.Context, method, path string, body, reply any) error {
	target, payload := s.URL, &bytes.Buffer{}
	if path != "" {
		target = target.JoinPath(path)
	}

	if body != nil {
		if err := json.NewEncoder(payload).Encode(body); err != nil {
			return err
		}
	}

	request, err := http.NewRequestWithContext(ctx, method, target.String(), payload)
	if err != nil {
		return withoutURL(err)
	}

	request.Header.Set("Content-Type", "application/json")

	for name, value := range s.Headers {
		request.Header.Set(name, value)
	}

	response, err := s.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()

	if response.StatusCode/100 != 2 {
		return &StatusError{response.StatusCode}
	}

	if reply == nil {
		return nil
	}

	return json.NewDecoder(io.LimitReader(response.Body, largestReply)).Decode(reply)
}

func withoutURL(err error) error {
	if failure, is := errors.AsType[*url.Error](err); is {
		return failure.Err
	}

	return err
}

// Retry repeats work a second apart, which is Slack's limit, unless the service has refused it for good.
func Retry(ctx context.Context, work func() error) error {
	for attempt := 1; ; attempt++ {
		err := work()
		refusal, answered := errors.AsType[*StatusError](err)

		if err == nil || answered && refusal.Code < 500 && refusal.Code != http.StatusTooManyRequests || attempt == attempts || !wait.Pause(ctx, time.Second) {
			return err
		}
	}
}
