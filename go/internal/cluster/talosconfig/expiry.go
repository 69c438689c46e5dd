package talosconfig

import (
	"crypto/x509"
	"fmt"
	"math"
	"slices"
	"time"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/config/hazard"
	"daytwo.talos/internal/config/secrets"
)

// Expiry is when one certificate ends.
type Expiry struct {
	Name     string    `json:"name" doc:"V(talosconfig), V(kubeconfig), V(talos_ca), V(kubernetes_ca), V(etcd_ca) or V(aggregator_ca)."`
	Source   string    `json:"source" doc:"Where it was read."`
	Roles    []string  `json:"roles" doc:"A client certificate's roles or groups."`
	Expires  time.Time `json:"expires" doc:"When it ends."`
	DaysLeft int       `json:"days_left" doc:"The whole days until then, below 0 once it has ended."`
	Expiring bool      `json:"expiring" doc:"Whether it ends within O(warn_before), or has ended."`
}

// Expiries collects certificates.
type Expiries struct {
	Now        time.Time
	WarnBefore time.Duration
	List       []Expiry
}

// Add passes over a nil certificate, and over one that it has.
func (e *Expiries) Add(name, source string, certificate *x509.Certificate) {
	if certificate == nil || slices.ContainsFunc(e.List, func(known Expiry) bool { return known.Name == name && known.Source == source }) {
		return
	}

	left := certificate.NotAfter.Sub(e.Now)
	expiry := Expiry{Name: name, Source: source, Expires: certificate.NotAfter.UTC(), DaysLeft: int(math.Floor(left.Hours() / 24)), Expiring: left < e.WarnBefore}

	if !certificate.IsCA {
		expiry.Roles = certificate.Subject.Organization
	}

	e.List = append(e.List, expiry)
	slices.SortStableFunc(e.List, func(a, b Expiry) int { return a.Expires.Compare(b.Expires) })
}

// AddAuthorities adds the four CAs.
func (e *Expiries) AddAuthorities(source string, bundle *secrets.Bundle) {
	names := []string{"talos_ca", "kubernetes_ca", "etcd_ca", "aggregator_ca"}

	for i, read := range []func() (*x509.Certificate, error){
		bundle.Certs.OS.GetCert, bundle.Certs.K8s.GetCert, bundle.Certs.Etcd.GetCert, bundle.Certs.K8sAggregator.GetCert,
	} {
		certificate, _ := read() // A bundle is checked when it is loaded.
		e.Add(names[i], source, certificate)
	}
}

// Findings warns of each one that is expiring.
func (e *Expiries) Findings() (findings []finding.Finding) {
	remedies := map[string]string{
		"talosconfig": "Renew it: give talos_credentials the file as dest.", "kubeconfig": "Renew it: give talos_credentials the file as kubeconfig_dest.",
		"talos_ca": "Run rotate_ca.", "kubernetes_ca": "Run rotate_ca.",
	}

	for _, each := range e.List {
		verb := "expires"
		if each.DaysLeft < 0 {
			verb = "expired"
		}

		if each.Expiring {
			findings = append(findings, finding.Finding{
				Code: hazard.CertificateExpiring, Severity: finding.Warning, Object: each.Name, Remedy: remedies[each.Name],
				Message: fmt.Sprintf("the certificate in %s %s on %s.", each.Source, verb, each.Expires.Format("2006-01-02 at 15:04 UTC")),
			})
		}
	}

	return findings
}
