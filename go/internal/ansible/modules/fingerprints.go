package modules

import (
	"github.com/siderolabs/crypto/x509"

	"daytwo.talos/internal/base/finding"
)

// parseFingerprints reads the option cert_fingerprints.
func parseFingerprints(given []string) (fingerprints []x509.Fingerprint, err error) {
	for _, text := range given {
		fingerprint, err := x509.ParseFingerprint(text)
		if err != nil {
			return nil, finding.Failf(finding.InvalidArgument, "cert_fingerprints: %q is not base64", text)
		}

		fingerprints = append(fingerprints, fingerprint)
	}

	return fingerprints, nil
}
