package talos

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"slices"
	"time"

	"github.com/siderolabs/talos/pkg/machinery/api/machine"
	"github.com/siderolabs/talos/pkg/machinery/client"
	"google.golang.org/protobuf/types/known/durationpb"
)

// ContextName is the name of the talosconfig's context that is in use.
func (c *Client) ContextName() string { return c.credentials.name }

// Authority is a digest of the CA that the talosconfig trusts, or empty if it names none.
func (c *Client) Authority() string {
	if c.credentials.context.CA == "" {
		return ""
	}

	return fmt.Sprintf("%x", sha256.Sum256([]byte(c.credentials.context.CA)))
}

// BackupOnly reports whether the credentials may take etcd snapshots and read nothing else.
func (c *Client) BackupOnly() bool {
	return slices.Equal(c.credentials.roles, []string{"os:etcd:backup"})
}

// Authorities are the CAs that the talosconfig trusts, in PEM.
func (c *Client) Authorities() []byte {
	authorities, _ := base64.StdEncoding.DecodeString(c.credentials.context.CA) // It was checked when it was loaded.

	return authorities
}

// Described is what a talosconfig says, whether or not it still works.
type Described struct {
	Source, Context string
	Endpoints       []string
	// Certificate is nil if the context signs in another way.
	Certificate *x509.Certificate
}

// Describe reads a talosconfig that may have expired.
func Describe(opts Options) (Described, error) {
	creds, err := loadCredentials(opts)
	if creds == nil || err != nil && creds.certificate == nil {
		return Described{}, err
	}

	return Described{Source: creds.source, Context: creds.name, Endpoints: creds.context.Endpoints, Certificate: creds.certificate}, nil
}

// IssueTalosconfig has a control plane node sign credentials, by its own clock. They name no endpoint. It needs os:admin.
func (n Node) IssueTalosconfig(ctx context.Context, roles []string, ttl time.Duration) (talosconfig []byte, err error) {
	err = n.Read(ctx, func(ctx context.Context, api *client.Client) error {
		reply, err := api.MachineClient.GenerateClientConfiguration(ctx, &machine.GenerateClientConfigurationRequest{Roles: roles, CrtTtl: durationpb.New(ttl)})
		for _, message := range reply.GetMessages() {
			talosconfig = message.GetTalosconfig()
		}

		return err
	})

	return talosconfig, err
}
