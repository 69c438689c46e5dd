package text

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
)

const longestPath = 512

var (
	// YAML or JSON whose line ends were lost or escaped, PEM, and a JSON web token.
	documentSyntax = regexp.MustCompile(`\n|\\n.*:|^["']?\{|\w"?: |-----BEGIN|eyJ[\w-]+\.[\w-]+\.`)
	privateKey     = regexp.MustCompile(`PRIVATE KEY-----|client-key-data"?: *"?[A-Za-z0-9]`)
	base64Run      = regexp.MustCompile(`[A-Za-z0-9+]{4}[A-Za-z0-9+/]{28,}`)
)

// LooksLikeContent reports whether what should be a path is more likely a file's content, plain or in base64.
func LooksLikeContent(path string) bool {
	path = strings.TrimSpace(path)

	return len(path) > longestPath || documentSyntax.MatchString(path) || slices.ContainsFunc(encodedParts(path), func(part string) bool {
		return BinaryLine([]byte(strings.ReplaceAll(part, "\r", ""))) == 0
	})
}

// HoldsPrivateKey reports whether text holds a key, as a talosconfig or kubeconfig does, plain or in base64.
func HoldsPrivateKey(text string) bool {
	return privateKey.MatchString(text) || slices.ContainsFunc(encodedParts(text), HoldsPrivateKey)
}

// encodedParts decodes each stretch of the text that could be base64, wrapped or not.
func encodedParts(text string) []string {
	var parts []string

	for _, run := range base64Run.FindAllString(strings.NewReplacer("\r", "", "\n", "").Replace(text), -1) {
		if decoded, err := base64.StdEncoding.DecodeString(run[:len(run)/4*4]); err == nil {
			parts = append(parts, string(decoded))
		}
	}

	return parts
}
