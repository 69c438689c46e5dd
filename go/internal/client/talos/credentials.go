package talos

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/siderolabs/go-api-signature/pkg/serviceaccount"
	"github.com/siderolabs/talos/pkg/machinery/client"
	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	"github.com/siderolabs/talos/pkg/machinery/constants"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
)

// ErrNoTalosconfig means that nothing was given and nothing was found.
var ErrNoTalosconfig = errors.New("no talosconfig was found: set talosconfig or TALOSCONFIG")

// credentials is one context of a talosconfig, checked as far as that can be done offline.
type credentials struct {
	source  string
	name    string
	context *clientconfig.Context
	// certificate is nil for a context that signs in another way.
	certificate *x509.Certificate
	// roles are those of the client certificate.
	roles []string
	// foreign is set when the context's own CA did not sign the certificate,
	// which is normal only while a CA is being rotated.
	foreign bool
	// notAfter is when the client certificate expires, or zero if there is none.
	notAfter time.Time
}

func loadCredentials(opts Options) (*credentials, error) {
	data, source, err := readTalosconfig(opts)
	if err != nil {
		return nil, err
	}

	if line := text.BinaryLine(data); line > 0 {
		return nil, refused("%s is not a valid talosconfig: line %d is not UTF-8 text", source, line)
	}

	// Machinery's own loader creates a file that is missing, and panics on an empty context.
	var config clientconfig.Config
	if err := yaml.Unmarshal(data, &config); err != nil {
		// Only the line is passed on, since the parser's words may quote a key.
		line := regexp.MustCompile(`line \d+`).FindString(err.Error())

		return nil, refused("%s is not a valid talosconfig: see %s", source, cmp.Or(line, "its syntax"))
	}

	if len(config.Contexts) == 0 {
		return nil, refused("%s is empty: it has no contexts", source)
	}

	creds := &credentials{source: source, name: cmp.Or(opts.Context, config.Context)}

	if creds.name == "" {
		return nil, refused("%s names no current context. Set talos_context to one of: %s", source, finding.Names(slices.Sorted(maps.Keys(config.Contexts))))
	}

	if creds.context = config.Contexts[creds.name]; creds.context == nil {
		return nil, refused("%s has no context %q; it has: %s", source, creds.name, finding.Names(slices.Sorted(maps.Keys(config.Contexts))))
	}

	if creds.throughOmni() {
		return creds, creds.checkServiceAccount()
	}

	return creds, creds.checkCertificate()
}

func readTalosconfig(opts Options) (data []byte, source string, err error) {
	if opts.Content != "" {
		if data, err = text.Decode([]byte(opts.Content), text.Talosconfig); err != nil {
			return nil, "", refused("talosconfig_content %w", err)
		}

		if len(bytes.Fields(data)) == 1 && !bytes.Contains(data, []byte(":")) {
			return nil, "", refused("talosconfig_content is one word, and not a talosconfig. Decode base64 with the b64decode filter, and give a path as talosconfig")
		}

		return data, "talosconfig_content", nil
	}

	// talosctl passes over a TALOSCONFIG that names no file. That could reach the wrong cluster.
	path := cmp.Or(opts.Path, os.Getenv(constants.TalosConfigEnvVar), defaultPath())
	if path == "" {
		return nil, "", refused("%w", ErrNoTalosconfig)
	}

	file, err := text.ReadFile(path, text.Talosconfig)

	switch {
	case errors.Is(err, text.ErrContentAsPath) && opts.Path == "":
		return nil, "", refused("%s %w. Give content as talosconfig_content", constants.TalosConfigEnvVar, err)
	case errors.Is(err, text.ErrContentAsPath):
		return nil, "", refused("talosconfig %w. Give content as talosconfig_content", err)
	case err != nil:
		return nil, "", refused("talosconfig %w", err)
	}

	if opts.Path == "" && os.Getenv(constants.TalosConfigEnvVar) != "" {
		return file.Text, "talosconfig " + file.Path + " (from " + constants.TalosConfigEnvVar + ")", nil
	}

	return file.Text, "talosconfig " + file.Path, nil
}

// Source says where the credentials came from, and holds none of them.
func (c *Client) Source() string {
	return fmt.Sprintf("context %s of %s", c.credentials.name, c.credentials.source)
}

func defaultPath() string {
	paths := []string{filepath.Join(constants.ServiceAccountMountPath, constants.TalosconfigFilename)}

	if folder, err := clientconfig.GetTalosDirectory(); err == nil {
		paths = slices.Insert(paths, 0, filepath.Join(folder, constants.TalosconfigFilename))
	}

	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}

	return ""
}

func (c *credentials) throughOmni() bool { return c.context.Auth.SideroV1 != nil }

// checkServiceAccount insists on a key, since without one the client library opens a browser and waits.
func (c *credentials) checkServiceAccount() error {
	variable, key := serviceaccount.GetFromEnv()
	if variable == "" {
		return refused("%s signs in through Omni, which needs a service account key in %s", c.source, serviceaccount.OmniServiceAccountKeyEnvVar)
	}

	if _, err := serviceaccount.Decode(key); err != nil {
		return refused("%s does not hold an Omni service account key", variable)
	}

	return nil
}

func (c *credentials) checkCertificate() error {
	pair, err := client.CertificateFromConfigContext(c.context)

	switch {
	case err != nil:
		return refused("%s has an unusable client certificate: %w", c.source, err)
	case pair == nil && c.context.Auth.Basic != nil:
		return nil
	case pair == nil:
		return refused("context %q of %s has no client certificate", c.name, c.source)
	}

	leaf, err := x509.ParseCertificate(pair.Certificate[0])
	if err != nil {
		return refused("%s has an unusable client certificate: %w", c.source, err)
	}

	c.certificate, c.notAfter = leaf, leaf.NotAfter

	if err := c.checkExpiry(); err != nil {
		return err
	}

	roots := x509.NewCertPool()

	authority, err := base64.StdEncoding.DecodeString(c.context.CA)
	if c.context.CA != "" && (err != nil || !roots.AppendCertsFromPEM(authority)) {
		return refused("the ca in %s is not a base64-encoded certificate", c.source)
	}

	_, err = leaf.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny}})
	c.roles, c.foreign = leaf.Subject.Organization, err != nil

	return nil
}

func (c *credentials) checkExpiry() error {
	if c.notAfter.IsZero() || !time.Now().After(c.notAfter) {
		return nil
	}

	return refused("the client certificate in %s expired on %s. Renew it with the module talos_credentials: "+
		"give it this file as talosconfig and as dest, and the cluster's secrets as cluster_dir or secrets",
		c.source, c.notAfter.UTC().Format(time.RFC3339))
}

// handshakeRefusal tells whether a failure to connect is the credentials' fault, and returns nil if not.
func (c *credentials) handshakeRefusal(endpoint string, err error) error {
	text := err.Error()

	switch {
	case strings.Contains(text, "signed by unknown authority"):
		return refused("%s is not signed by the CA in %s: that is another cluster's talosconfig, or the node is in maintenance mode", endpoint, c.source)
	case strings.Contains(text, "x509: "):
		return refused("the certificate of %s was not accepted: x509: %s", endpoint, strings.Trim(text[strings.Index(text, "x509: ")+len("x509: "):], `"`))
	// A node that rejects our certificate often shows as no more than a broken pipe.
	case strings.Contains(text, "remote error: tls: "), c.foreign && (strings.Contains(text, "broken pipe") || strings.Contains(text, "connection reset")):
		return refused("%s rejected the client certificate in %s: it is another cluster's, or not valid now", endpoint, c.source)
	default:
		return nil
	}
}

func refused(format string, args ...any) error {
	return finding.Failf(finding.Credentials, format, args...)
}
