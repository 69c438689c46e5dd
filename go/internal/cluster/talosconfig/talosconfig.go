// Package talosconfig puts new credentials into a talosconfig, and keeps the rest of it.
package talosconfig

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	"github.com/siderolabs/talos/pkg/machinery/role"
	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/address"
	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/config/identity"
)

// Conflict keeps one cluster's credentials from replacing another's.
var Conflict = finding.Define("talosconfig_conflict", "The talosconfig has a context of that name for another cluster.")

// CheckRoles refuses a role that Talos does not know, which it would sign all the same.
func CheckRoles(roles []string) error {
	for _, each := range roles {
		if known := role.All.Strings(); !slices.Contains(known, each) {
			return finding.Failf(finding.InvalidArgument, "roles: %q is not a role of Talos. %s", each, text.Suggest(each, known))
		}
	}

	return nil
}

// Wanted is the context that a file is to have.
type Wanted struct {
	// Name is the context's. If it is empty, it is the file's context for this cluster, or else ClusterName.
	Name, ClusterName string
	Endpoints         []string
	// Authorities are the cluster's CAs, in PEM.
	Authorities []byte
	// Roles default to those that the context has, and then to os:admin.
	Roles            []string
	TTL, RenewBefore time.Duration
	Now              time.Time
}

// File is a talosconfig, and the context in it that is ours.
type File struct {
	Name  string
	Roles []string
	// Expires is zero if there is no usable certificate.
	Expires time.Time
	// Due says that the context needs a new certificate.
	Due bool

	config *clientconfig.Config
	wanted Wanted
	// changesCA says that the context trusts none of the wanted CAs.
	changesCA bool
}

// Open reads a file's text, which may be empty.
func Open(existing []byte, wanted Wanted) (*File, error) {
	f := &File{config: &clientconfig.Config{}, wanted: wanted}

	decoder := yaml.NewDecoder(bytes.NewReader(existing))
	decoder.KnownFields(true)

	// The parser's words may quote a key.
	if err := decoder.Decode(f.config); err != nil && !errors.Is(err, io.EOF) {
		return nil, finding.Failf(finding.InvalidArgument, "dest is not a talosconfig, or has settings that this release would lose. It was left as it is")
	}

	f.Name = cmp.Or(wanted.Name, f.ownContext(), wanted.ClusterName)
	f.Roles = slices.Compact(slices.Sorted(slices.Values(wanted.Roles)))

	old := f.config.Contexts[f.Name]
	if old != nil && !f.isOurs(old) {
		return nil, finding.Failf(Conflict, "dest has a context %q for another cluster, and was left as it is. Choose another name with context_name", f.Name)
	}

	certificate := Certificate(old)
	f.changesCA = old != nil && !f.sharesCA(old)

	if len(f.Roles) == 0 {
		f.Roles = []string{string(role.Admin)}
		if certificate != nil {
			f.Roles = slices.Sorted(slices.Values(certificate.Subject.Organization))
		}
	}

	if f.Due = certificate == nil || !f.stillGood(old, certificate); certificate != nil {
		f.Expires = certificate.NotAfter
	}

	return f, nil
}

// ownContext prefers the current one, since a file may have several for one cluster.
func (f *File) ownContext() string {
	for _, name := range append([]string{f.config.Context, f.wanted.ClusterName}, slices.Sorted(maps.Keys(f.config.Contexts))...) {
		if context := f.config.Contexts[name]; context != nil && f.isOurs(context) {
			return name
		}
	}

	return ""
}

// isOurs goes by the endpoints too, since a rotation leaves no CA in common. Omni's contexts are never ours.
func (f *File) isOurs(context *clientconfig.Context) bool {
	shared := func(endpoint string) bool {
		given, _ := address.ParseEndpoint(endpoint)

		return slices.ContainsFunc(f.wanted.Endpoints, func(own string) bool {
			own, _ = address.ParseEndpoint(own)

			return own == given
		})
	}

	return context.Auth.SideroV1 == nil && (f.sharesCA(context) || slices.ContainsFunc(context.Endpoints, shared))
}

func (f *File) sharesCA(context *clientconfig.Context) bool {
	first, _, _ := strings.Cut(identity.PEM(context.CA), "-----END")

	return first != "" && strings.Contains(identity.PEM(string(f.wanted.Authorities)), first)
}

// stillGood renews at half of a short lifetime, so that a new certificate is never due at once.
func (f *File) stillGood(context *clientconfig.Context, certificate *x509.Certificate) bool {
	return identity.PEM(context.CA) == identity.PEM(string(f.wanted.Authorities)) &&
		slices.Equal(f.Roles, slices.Sorted(slices.Values(certificate.Subject.Organization))) &&
		certificate.NotAfter.After(f.wanted.Now.Add(min(f.wanted.RenewBefore, f.wanted.TTL/2)))
}

// Certificate is a context's client certificate, or nil if it has none that fits its key.
func Certificate(context *clientconfig.Context) *x509.Certificate {
	if context == nil {
		return nil
	}

	pair, err := tls.X509KeyPair([]byte(identity.PEM(context.Crt)), []byte(identity.PEM(context.Key)))
	if err != nil {
		return nil
	}

	return pair.Leaf
}

// Put takes the credentials of a talosconfig that was just issued, and returns the file's new text.
func (f *File) Put(issued []byte) ([]byte, error) {
	config, err := clientconfig.FromBytes(issued)
	if err != nil || Certificate(config.Contexts[config.Context]) == nil {
		return nil, errors.New("what was issued is not a talosconfig")
	}

	fresh, context := config.Contexts[config.Context], cmp.Or(f.config.Contexts[f.Name], &clientconfig.Context{})
	context.CA, context.Crt, context.Key = base64.StdEncoding.EncodeToString(f.wanted.Authorities), fresh.Crt, fresh.Key

	if len(context.Endpoints) == 0 {
		context.Endpoints = f.wanted.Endpoints
	}

	if f.config.Contexts == nil {
		f.config.Contexts = map[string]*clientconfig.Context{}
	}

	f.config.Contexts[f.Name], f.config.Context, f.Expires = context, cmp.Or(f.config.Context, f.Name), Certificate(fresh).NotAfter

	return f.config.Bytes()
}
