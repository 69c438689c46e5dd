package hazard

import (
	"crypto/x509"
	"fmt"
	"time"

	"daytwo.talos/internal/base/finding"
)

// CertificateExpiring is the one hazard that comes with time, not with a version.
var CertificateExpiring = finding.Define("certificate_expiring", "The client certificate of the talosconfig or the kubeconfig expires within 30 days.")

const expiryNotice = 30 * 24 * time.Hour

// CheckExpiry warns of the operator's client certificates that end soon. Either may be nil.
func CheckExpiry(talos, kubernetes *x509.Certificate, now time.Time) (findings []finding.Finding) {
	warn := func(certificate *x509.Certificate, object, remedy string) {
		if certificate == nil || certificate.NotAfter.Sub(now) > expiryNotice {
			return
		}

		verb := "expires"
		if certificate.NotAfter.Before(now) {
			verb = "expired"
		}

		findings = append(findings, finding.Finding{
			Code: CertificateExpiring, Severity: finding.Warning, Object: object, Remedy: remedy,
			Message: fmt.Sprintf("its client certificate %s on %s.", verb, certificate.NotAfter.UTC().Format("2006-01-02 at 15:04 UTC")),
		})
	}

	warn(talos, "talosconfig", "Renew it with talos_credentials.")
	warn(kubernetes, "kubeconfig", "Get another with talos_kubeconfig, or from whoever issued it.")

	return findings
}
