package talosconfig

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"strconv"
	"strings"

	"github.com/siderolabs/talos/pkg/machinery/constants"

	"daytwo.talos/internal/client/talos"
	"daytwo.talos/internal/cluster/machineconfig"
	"daytwo.talos/internal/cluster/secretstore"
	"daytwo.talos/internal/config/secrets"
)

// Issuer signs with a bundle if it has one, and otherwise has a node sign.
type Issuer struct {
	Saved  secretstore.Saved
	Client *talos.Client
	// Mask is given each secret that passes through.
	Mask func(secrets ...string)
}

// Close drops the connection.
func (i Issuer) Close() { i.Client.Close() }

// Wanted adds what the issuer knows of the cluster.
func (i Issuer) Wanted(wanted Wanted) Wanted {
	wanted.ClusterName, wanted.Authorities = i.Client.ContextName(), i.Client.Authorities()

	for _, endpoint := range i.Client.Endpoints() {
		wanted.Endpoints = append(wanted.Endpoints, strings.TrimSuffix(endpoint, ":"+strconv.Itoa(constants.ApidPort)))
	}

	return wanted
}

// Renew returns the file's text with a new certificate.
func (i Issuer) Renew(ctx context.Context, file *File) (issued []byte, err error) {
	// The bundle could be another cluster's, and the credentials in the file the only ones that work.
	if file.changesCA {
		if _, err := i.Client.Node("").Release(ctx); err != nil {
			return nil, fmt.Errorf("the context %q has another CA, and was left as it is: %w", file.Name, err)
		}
	}

	if i.Saved.Bundle != nil {
		issued, err = i.Saved.Bundle.Issue(secrets.Client{Name: file.Name, Roles: file.Roles, TTL: file.wanted.TTL})
	} else if err = i.Client.RequireAdmin("issuing a talosconfig"); err == nil {
		issued, err = i.Client.Node("").IssueTalosconfig(ctx, file.Roles, file.wanted.TTL)
	}

	if err != nil {
		return nil, err
	}

	i.Mask(string(issued))

	return file.Put(issued)
}

// AddAuthorities lists the CAs of the bundle, or else a node's. Without os:admin, only the talosconfig's can be known.
func (i Issuer) AddAuthorities(ctx context.Context, expiries *Expiries) error {
	if i.Saved.Bundle != nil {
		expiries.AddAuthorities(i.Saved.Path, i.Saved.Bundle)

		return nil
	}

	if i.Client.RequireAdmin("") != nil {
		if block, _ := pem.Decode(i.Client.Authorities()); block != nil {
			certificate, _ := x509.ParseCertificate(block.Bytes) // It was checked when it was loaded.
			expiries.Add("talos_ca", i.Client.Source(), certificate)
		}

		return nil
	}

	state, err := machineconfig.Read(ctx, i.Client.Node(""))
	if err != nil {
		return err
	}

	bundle, err := secrets.FromConfig(state.Active)
	if err == nil {
		i.Mask(bundle.Values()...)
		expiries.AddAuthorities("the control plane's config", bundle)
	}

	return err
}
