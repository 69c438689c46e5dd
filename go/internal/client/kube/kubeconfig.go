package kube

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/home"
	"daytwo.talos/internal/base/text"
)

// load does without client-go's loader, which has no size limit, quotes keys in its errors, and reads only from disk.
func (o Options) load() (kubeconfig *api.Config, source string, err error) {
	if o.Content != "" {
		decoded, err := text.Decode([]byte(o.Content), text.Kubeconfig)
		if err == nil {
			kubeconfig, err = parseKubeconfig(decoded)
		}

		if err != nil {
			return nil, "", finding.Failf(finding.Credentials, "kubeconfig_content %w", err)
		}

		return kubeconfig, "kubeconfig_content", nil
	}

	files, err := readKubeconfigs(cmp.Or(o.paths(), clientcmd.RecommendedHomeFile))

	switch {
	case errors.Is(err, fs.ErrNotExist) && o.paths() == "":
		return api.NewConfig(), "kubeconfig " + clientcmd.RecommendedHomeFile, nil
	case errors.Is(err, text.ErrContentAsPath):
		return nil, "", finding.Failf(finding.Credentials, "kubeconfig, KUBECONFIG or K8S_AUTH_KUBECONFIG %w. Give content as kubeconfig_content", err)
	case err != nil:
		return nil, "", finding.Failf(finding.Credentials, "kubeconfig %w", err)
	}

	return merge(files)
}

// readKubeconfigs passes over the missing files of a list, as kubectl does, unless all are missing.
func readKubeconfigs(paths string) ([]text.File, error) {
	var (
		files   []text.File
		missing []error
	)

	for _, path := range filepath.SplitList(paths) {
		switch file, err := text.ReadFile(path, text.Kubeconfig); {
		case err == nil:
			files = append(files, file)
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, text.ErrContentAsPath), errors.Is(err, home.ErrUnknown):
			missing = append(missing, err)
		default:
			return nil, err
		}
	}

	switch {
	case len(files) > 0:
		return files, nil
	// Content falls apart at its colons, into pieces that look like paths.
	case text.LooksLikeContent(paths):
		return nil, text.ErrContentAsPath
	default:
		return nil, errors.Join(missing...)
	}
}

// merge lets the first file that has an entry win, as kubectl does.
func merge(files []text.File) (*api.Config, string, error) {
	merged, paths := api.NewConfig(), make([]string, len(files))

	for i, file := range slices.Backward(files) {
		kubeconfig, err := parseKubeconfig(file.Text)
		if err == nil {
			err = resolvePaths(kubeconfig, file.Path)
		}

		if err != nil {
			return nil, "", finding.Failf(finding.Credentials, "kubeconfig %s %w", file.Path, err)
		}

		maps.Copy(merged.Clusters, kubeconfig.Clusters)
		maps.Copy(merged.AuthInfos, kubeconfig.AuthInfos)
		maps.Copy(merged.Contexts, kubeconfig.Contexts)
		merged.CurrentContext, paths[i] = cmp.Or(kubeconfig.CurrentContext, merged.CurrentContext), file.Path
	}

	return merged, "kubeconfig " + strings.Join(paths, ", "), nil
}

func parseKubeconfig(decoded []byte) (*api.Config, error) {
	if line := text.BinaryLine(decoded); line > 0 {
		return nil, fmt.Errorf("is not a kubeconfig: line %d is not UTF-8 text", line)
	}

	kubeconfig, err := clientcmd.Load(decoded)
	if err == nil {
		return kubeconfig, nil
	}

	// Only the line is passed on, since the parser's words may quote a key.
	return nil, fmt.Errorf("is not a kubeconfig in YAML or JSON: see %s", cmp.Or(regexp.MustCompile(`line \d+`).FindString(err.Error()), "its apiVersion, kind and fields"))
}

// resolvePaths makes the paths in a kubeconfig relative to its own folder.
func resolvePaths(kubeconfig *api.Config, path string) error {
	for _, cluster := range kubeconfig.Clusters {
		cluster.LocationOfOrigin = path
	}

	for _, user := range kubeconfig.AuthInfos {
		user.LocationOfOrigin = path
	}

	return clientcmd.ResolveLocalPaths(kubeconfig)
}

// readCertificates replaces the paths in the overrides by their files' content.
func readCertificates(overrides *clientcmd.ConfigOverrides, kubeconfig *api.Config) error {
	for _, entry := range []struct {
		option string
		path   *string
		data   *[]byte
	}{
		{"ca_cert", &overrides.ClusterInfo.CertificateAuthority, &overrides.ClusterInfo.CertificateAuthorityData},
		{"client_cert", &overrides.AuthInfo.ClientCertificate, &overrides.AuthInfo.ClientCertificateData},
		{"client_key", &overrides.AuthInfo.ClientKey, &overrides.AuthInfo.ClientKeyData},
	} {
		if *entry.path == "" {
			continue
		}

		file, err := text.ReadFile(*entry.path, text.Certificate)
		if err != nil {
			return finding.Failf(finding.Credentials, "%s %w", entry.option, err)
		}

		*entry.path, *entry.data = "", file.Text
	}

	// client-go refuses a user that has both a path and content.
	for _, user := range kubeconfig.AuthInfos {
		if len(overrides.AuthInfo.ClientCertificateData) > 0 {
			user.ClientCertificate = ""
		}

		if len(overrides.AuthInfo.ClientKeyData) > 0 {
			user.ClientKey = ""
		}
	}

	return nil
}
