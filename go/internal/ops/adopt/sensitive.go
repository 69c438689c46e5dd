package adopt

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/config/document"
	"daytwo.talos/internal/config/patch"
)

// isSensitive reports whether an edit must be kept as the bundle is. That is whatever a diff would mask,
// which includes all that we cannot judge, apart from two kinds of text that are common and can be read.
func isSensitive(edit patch.Edit) bool {
	if !hasSecrets(patch.Compose([]patch.Edit{edit})) {
		return false
	}

	switch value := edit.Value(); edit.Place.String() {
	case "cluster.inlineManifests":
		return !isPlainManifest(document.Scalar(value, "contents"))
	case "KubeInlineManifestConfig:manifest":
		return !isPlainManifest(document.Scalar(value))
	case "machine.files":
		return !strings.HasPrefix(document.Scalar(value, "path"), "/etc/cri/conf.d/") || mayHoldSecret.MatchString(document.Scalar(value, "content"))
	default:
		return true
	}
}

func hasSecrets(config *document.Config) bool { return len(config.Secrets()) > 0 }

// mayHoldSecret finds a word for a secret, a URL with a user or a query, and a run of characters that could be a key.
var mayHoldSecret = regexp.MustCompile(`(?i)secret|token|passw|passphrase|credential|key|header|\bauth\b|://[^/\s]*@|://\S*\?|[a-z0-9+=_]{32}`)

// plainKinds have no field that is meant for free-form data.
var plainKinds = []string{
	"Namespace", "ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding",
	"PriorityClass", "RuntimeClass", "NetworkPolicy", "ResourceQuota", "LimitRange",
}

func isPlainManifest(text string) bool {
	objects, err := document.Source{Data: []byte(text)}.Parse()

	return err == nil && len(objects) > 0 && !mayHoldSecret.MatchString(text) && !slices.ContainsFunc(objects, func(object *yaml.Node) bool {
		return !slices.Contains(plainKinds, document.Scalar(object, "kind")) || document.Child(object, "metadata", "annotations") != nil
	})
}
