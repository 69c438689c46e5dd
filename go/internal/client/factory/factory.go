// Package factory speaks to an Image Factory's HTTP API.
package factory

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/version"
	"daytwo.talos/internal/base/wait"
)

// Unavailable is the reason of every failure to get an answer, but for refused credentials and a refused schematic.
var Unavailable = finding.Define("factory_unavailable", "An Image Factory did not answer, or not as a factory does.")

const (
	attempts     = 3
	firstPause   = 500 * time.Millisecond
	longestError = 300
	// replyLimit leaves room for a schematic with an embedded config, quoted in JSON.
	replyLimit = 2 * text.MachineConfig
)

var schematicID = regexp.MustCompile(`^[0-9a-f]{64}$`)

// Client is one factory. Each of its calls is safe to repeat.
type Client struct {
	// URL is the root of the API.
	URL string

	access Access
	http   *http.Client
}

// New dials nothing. The URL is the root of the API with no final slash, unless the access names another.
func New(url string, access Access) (*Client, error) {
	client, err := access.httpClient()

	return &Client{URL: cmp.Or(access.URL, url), access: access, http: client}, err
}

// Register posts a schematic and returns its ID. A factory with authentication adds an owner, which changes the ID.
// No factory checks the names of extensions here.
func (c *Client) Register(ctx context.Context, schematic []byte) (string, error) {
	var reply struct{ ID string }

	found, err := c.decode(ctx, http.MethodPost, "/schematics", schematic, &reply)
	if err == nil && (!found || !schematicID.MatchString(reply.ID)) {
		return "", c.noFactory()
	}

	return reply.ID, err
}

// Schematic reads a schematic's text back. A factory from before November 2025 finds none, and none shows another owner's.
func (c *Client) Schematic(ctx context.Context, id string) (schematic []byte, found bool, err error) {
	return c.call(ctx, http.MethodGet, "/schematics/"+url.PathEscape(id), nil)
}

// Extensions lists the official extensions of a Talos release by their full names. found is false for a release that the factory lacks.
func (c *Client) Extensions(ctx context.Context, release version.Version) (names []string, found bool, err error) {
	return c.official(ctx, release, "extensions")
}

// Overlays is Extensions for the overlays of single-board computers.
func (c *Client) Overlays(ctx context.Context, release version.Version) (names []string, found bool, err error) {
	return c.official(ctx, release, "overlays")
}

func (c *Client) official(ctx context.Context, release version.Version, kind string) (names []string, found bool, err error) {
	var entries []struct{ Name string }

	if found, err = c.decode(ctx, http.MethodGet, "/version/"+release.String()+"/"+kind+"/official", nil, &entries); err == nil && !found {
		// A registry that mirrors the images gives the same 404.
		var versions []string

		if isFactory, err := c.decode(ctx, http.MethodGet, "/versions", nil, &versions); !isFactory || err != nil {
			return nil, false, cmp.Or(err, c.noFactory())
		}
	}

	for _, entry := range entries {
		names = append(names, entry.Name)
	}

	return names, found, err
}

func (c *Client) noFactory() error {
	return finding.Failf(Unavailable, "%s does not answer as an Image Factory does. If it only mirrors the images, set factory_url to the factory itself", c.URL)
}

func (c *Client) decode(ctx context.Context, method, path string, body []byte, into any) (found bool, err error) {
	reply, found, err := c.call(ctx, method, path, body)
	if found && json.Unmarshal(reply, into) != nil {
		return false, c.noFactory()
	}

	return found, err
}

func (c *Client) call(ctx context.Context, method, path string, body []byte) (reply []byte, found bool, err error) {
	limited, cancel := context.WithTimeout(ctx, cmp.Or(c.access.Timeout, defaultTimeout))
	defer cancel()

	var status int

	for attempt := 1; ; attempt++ {
		status, reply, err = c.send(limited, method, path, body)
		if attempt == attempts || !passing(status, err) || !wait.Pause(limited, time.Duration(attempt)*firstPause) {
			break
		}
	}

	switch {
	case ctx.Err() != nil:
		return nil, false, context.Cause(ctx)
	case err != nil:
		return nil, false, c.unreachable(err)
	case status == http.StatusOK, status == http.StatusCreated:
		return reply, true, nil
	case status == http.StatusNotFound:
		return nil, false, nil
	default:
		return nil, false, c.refusal(method, status, reply)
	}
}

func (c *Client) send(ctx context.Context, method, path string, body []byte) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}

	if body != nil {
		request.Header.Set("Content-Type", "application/yaml")
	}

	c.access.authorize(request)

	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, err
	}

	defer response.Body.Close()

	if reply, err = text.Read(response.Body, replyLimit); err != nil {
		err = fmt.Errorf("its reply %w", err)
	}

	return response.StatusCode, reply, err
}

func untrusted(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)

	return is
}

func passing(status int, err error) bool {
	return err != nil && !untrusted(err) || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// unreachable keeps only the cause's text, so that the factory's deadline does not pass for the task's.
func (c *Client) unreachable(err error) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}

	cause := err.Error()
	if untrusted(err) {
		cause += ". Give its CA as factory_ca"
	}

	return finding.Failf(Unavailable, "the Image Factory at %s did not answer: %s", c.URL, cause)
}

func (c *Client) refusal(method string, status int, reply []byte) error {
	said := fmt.Sprintf("%d %s", status, http.StatusText(status))

	// A proxy's page says no more than its status.
	if detail := strings.TrimSpace(string(reply)); detail != "" && !strings.HasPrefix(detail, "<") {
		said += ": " + finding.Shorten(text.PrintableLine(detail), longestError)
	}

	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return finding.Failf(finding.Credentials, "the Image Factory at %s answers %s. Check factory_username and factory_password", c.URL, said)
	case method == http.MethodPost && (status == http.StatusBadRequest || status == http.StatusPaymentRequired):
		return finding.Failf(finding.InvalidArgument, "the Image Factory at %s refuses the schematic with %s", c.URL, said)
	default:
		return finding.Failf(Unavailable, "the Image Factory at %s answers %s", c.URL, said)
	}
}
