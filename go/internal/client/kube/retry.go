package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/wait"
)

const (
	attemptTimeout = 30 * time.Second
	firstPause     = 50 * time.Millisecond
	longestPause   = time.Second
)

// Transient reports whether the same call may succeed later with nothing put right.
func Transient(err error) bool {
	var (
		status  apierrors.APIStatus
		network net.Error
	)

	switch {
	case err == nil, refusesCredentials(err), remedyFor(err) != "":
		return false
	case errors.As(err, &status):
		code := status.Status().Code

		return code == http.StatusTooManyRequests || code >= http.StatusInternalServerError && code != http.StatusNotImplemented
	default:
		return errors.As(err, &network) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
			strings.Contains(err.Error(), "http2: ") || strings.Contains(err.Error(), "stream error: ")
	}
}

// permanentFaults come as a status of 500 or as a network error, like an outage, but no wait mends them.
var permanentFaults = []struct{ text, remedy string }{
	{"database space exceeded", "etcd is full: free space with talos_etcd_defrag"},
	{"etcdserver: request is too large", "The object is larger than etcd takes"},
	{"no matching prefix found", "The API server cannot decrypt what is stored: bring back the encryption secret that the machine config had"},
	{"server gave HTTP response to HTTPS client", "That address does not serve the Kubernetes API: check the kubeconfig's server"},
	{"does not look like a TLS handshake", "That address does not serve the Kubernetes API: check the kubeconfig's server"},
	{"unsupported protocol scheme", "Check the kubeconfig's server"},
	{"Proxy Authentication Required", "Check the credentials in the proxy's address"},
}

func remedyFor(err error) string {
	for _, fault := range permanentFaults {
		if strings.Contains(err.Error(), fault.text) {
			return fault.remedy
		}
	}

	return ""
}

func refusesCredentials(err error) bool {
	var verification *tls.CertificateVerificationError

	return errors.As(err, &verification) || apierrors.IsUnauthorized(err) ||
		strings.Contains(err.Error(), "getting credentials:") || strings.Contains(err.Error(), "remote error: tls:")
}

// refusal says where a login program's own words are. They can hold anything, which no filter would make safe to show.
func refusal(err error) error {
	if text := err.Error(); strings.Contains(text, "exec: executable") && strings.Contains(text, "failed with exit code") {
		return finding.Failf(finding.Credentials,
			"%w. That is the kubeconfig's login program, which cannot prompt here, and whose output may hold secrets. "+
				"To see why it fails, or to sign in again, run kubectl version with the same kubeconfig", err)
	}

	return finding.Failf(finding.Credentials, "%w", err)
}

// Call runs attempt until it succeeds, fails for good, or ctx ends. Each
// attempt has its own deadline. An attempt that failed may have taken effect,
// so it must be safe to repeat.
func Call[T any](ctx context.Context, attempt func(ctx context.Context) (T, error)) (T, error) {
	var last error

	ctx, throttled := watchThrottling(ctx)

	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		bounded, cancel := context.WithTimeout(ctx, attemptTimeout)
		value, err := attempt(bounded)

		cancel()

		switch {
		case err == nil:
			return value, nil
		case ctx.Err() != nil:
			if last == nil {
				last = err
			}
		case refusesCredentials(err), apierrors.IsForbidden(err):
			return value, refusal(err)
		case remedyFor(err) != "":
			return value, fmt.Errorf("%w. %s", err, remedyFor(err))
		case !Transient(err):
			return value, err
		default:
			last = err
		}

		switch {
		case wait.Pause(ctx, pause):
		case throttled.Load():
			return value, fmt.Errorf("%w: %w", ctx.Err(), ErrThrottled)
		default:
			return value, fmt.Errorf("%w; the last error from Kubernetes was: %s", ctx.Err(), last.Error())
		}
	}
}

// Retry is Call for an attempt with no value.
func Retry(ctx context.Context, attempt func(ctx context.Context) error) error {
	_, err := Call(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, attempt(ctx) })

	return err
}

// Raced reports whether a write failed because someone else changed, made or deleted the object first.
func Raced(err error) bool {
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err)
}
