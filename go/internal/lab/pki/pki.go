// Package pki issues a lab's certificates, and writes the client configs that carry them.
package pki

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"slices"
	"time"

	talosx509 "github.com/siderolabs/crypto/x509"
	clientconfig "github.com/siderolabs/talos/pkg/machinery/client/config"
	"github.com/siderolabs/talos/pkg/machinery/config"
	"github.com/siderolabs/talos/pkg/machinery/config/generate/secrets"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// Pair is a certificate and its key, in PEM.
type Pair = talosx509.PEMEncodedCertificateAndKey

// Year is the usual life of a certificate.
const Year = 365 * 24 * time.Hour

// NewSecrets generates a cluster's secrets.
func NewSecrets() (*secrets.Bundle, error) {
	// The contract of 1.6 differs only in its ECDSA service account key; an RSA one takes seconds to find.
	return secrets.NewBundle(secrets.NewFixedClock(time.Now().Add(-time.Hour)), config.TalosVersion1_6)
}

// Server issues a certificate for addresses and host names.
func Server(ca *Pair, names ...string) (*Pair, error) {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: names[0]}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, name := range names {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, name)
		}
	}
	return issue(ca, template, Year)
}

// Client issues a certificate for a user in a group, which Talos takes as the role. A negative life has expired.
func Client(ca *Pair, user, group string, life time.Duration) (*Pair, error) {
	return issue(ca, &x509.Certificate{
		Subject:     pkix.Name{CommonName: user, Organization: []string{group}},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, life)
}

func issue(ca *Pair, template *x509.Certificate, life time.Duration) (*Pair, error) {
	authority, err := talosx509.NewCertificateAuthorityFromCertificateAndKey(ca)
	if err != nil {
		return nil, fmt.Errorf("reading the certificate authority: %w", err)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(life)
	certificate, err := x509.CreateCertificate(rand.Reader, template, authority.Crt, &key.PublicKey, authority.Key)
	if err != nil {
		return nil, err
	}
	keyBytes, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, err
	}
	return &Pair{
		Crt: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		Key: pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: keyBytes}),
	}, nil
}

// Clients says whose certificates a server admits, apart from its own authority's.
type Clients struct {
	AcceptedCAs [][]byte
	// CheckKeyUsage refuses a certificate whose extended key usage is anything but client authentication alone.
	CheckKeyUsage bool
}

func (c *Clients) verify(state tls.ConnectionState) error {
	leaf := state.PeerCertificates[0]
	if c.CheckKeyUsage && !leaf.IsCA && !slices.Equal(leaf.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}) {
		return fmt.Errorf("certificate %q is missing the client auth extended key usage", leaf.Subject)
	}
	return nil
}

// ServerTLS serves under names. With nil for clients, it asks for no certificate.
func ServerTLS(ca *Pair, clients *Clients, names ...string) (*tls.Config, error) {
	pair, err := Server(ca, names...)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(pair.Crt, pair.Key)
	if err != nil {
		return nil, err
	}
	settings := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13, NextProtos: []string{"h2"}}
	if clients != nil {
		settings.ClientAuth, settings.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
		settings.ClientCAs.AppendCertsFromPEM(ca.Crt)
		for _, accepted := range clients.AcceptedCAs {
			settings.ClientCAs.AppendCertsFromPEM(accepted)
		}
		settings.VerifyConnection = clients.verify
	}
	return settings, nil
}

// Talosconfig issues a talosconfig with one role. Its certificate is for client authentication, and any further usages.
func Talosconfig(ca *Pair, cluster string, endpoints []string, role string, life time.Duration, usages ...x509.ExtKeyUsage) ([]byte, error) {
	client, err := issue(ca, &x509.Certificate{
		Subject:     pkix.Name{Organization: []string{role}},
		ExtKeyUsage: append([]x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}, usages...),
	}, life)
	if err != nil {
		return nil, err
	}
	return clientconfig.NewConfig(cluster, endpoints, ca.Crt, client).Bytes()
}

// Kubeconfig issues a kubeconfig for a member of system:masters.
func Kubeconfig(ca *Pair, cluster string, server api.Cluster, user string) ([]byte, error) {
	client, err := Client(ca, user, "system:masters", Year)
	if err != nil {
		return nil, err
	}
	name := user + "@" + cluster
	return clientcmd.Write(api.Config{
		Clusters:       map[string]*api.Cluster{cluster: &server},
		AuthInfos:      map[string]*api.AuthInfo{name: {ClientCertificateData: client.Crt, ClientKeyData: client.Key}},
		Contexts:       map[string]*api.Context{name: {Cluster: cluster, AuthInfo: name, Namespace: "default"}},
		CurrentContext: name,
	})
}
