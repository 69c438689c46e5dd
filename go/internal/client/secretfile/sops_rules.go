package secretfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"daytwo.talos/internal/base/text"
)

// keyVariables give sops its keys where there is no .sops.yaml.
var keyVariables = []string{"SOPS_AGE_RECIPIENTS", "SOPS_PGP_FP", "SOPS_KMS_ARN", "SOPS_GCP_KMS_IDS", "SOPS_AZURE_KEYVAULT_URLS", "SOPS_VAULT_URIS"}

// creationRule is what we need to know of a rule in .sops.yaml. Its keys are left to sops.
type creationRule struct {
	PathRegex        string `yaml:"path_regex"`
	EncryptedRegex   string `yaml:"encrypted_regex"`
	UnencryptedRegex string `yaml:"unencrypted_regex"`

	// config is the file that holds the rule, and path the one that it matched.
	config, path string
}

// ruleFor finds the rule for a new file, or nil. It does without sops, so that a
// missing program is an error where a rule asks for it, and nowhere else.
func (f Files) ruleFor(path string) (*creationRule, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}

	for _, config := range configsFor(path) {
		if rule, err := matchRule(config, path); rule != nil || err != nil {
			return rule, err
		}
	}

	if f.fallbackPath != "" {
		return Files{}.ruleFor(f.fallbackPath)
	}

	if slices.ContainsFunc(keyVariables, func(name string) bool { return os.Getenv(name) != "" }) {
		return &creationRule{config: os.DevNull, path: path}, nil
	}

	return nil, nil //nolint:nilnil // To have no rule is no fault.
}

// configsFor lists the files whose rules count, nearest first. sops itself
// looks only from the current folder, which says little about where a playbook writes.
func configsFor(path string) []string {
	if config := os.Getenv("SOPS_CONFIG"); config != "" {
		return []string{config}
	}

	var configs []string

	current, _ := os.Getwd()

	for _, folder := range []string{filepath.Dir(path), current} {
		for previous := ""; folder != previous && folder != ""; previous, folder = folder, filepath.Dir(folder) {
			config := filepath.Join(folder, ".sops.yaml")
			if _, err := os.Stat(config); err == nil && !slices.Contains(configs, config) {
				configs = append(configs, config)
			}
		}
	}

	return configs
}

// matchRule picks a rule as sops does: the first whose path_regex matches the path below the config's folder.
func matchRule(config, path string) (*creationRule, error) {
	config, err := filepath.Abs(config)
	if err != nil {
		return nil, err
	}

	file, err := text.ReadFile(config, text.Manifest)
	if err != nil {
		return nil, err
	}

	var parsed struct {
		Rules []creationRule `yaml:"creation_rules"`
	}

	if err := yaml.Unmarshal(file.Text, &parsed); err != nil {
		return nil, fmt.Errorf("%s is not valid: %w", config, err)
	}

	relative := strings.TrimPrefix(path, filepath.Dir(config)+string(filepath.Separator))

	for _, rule := range parsed.Rules {
		matches, err := regexp.MatchString(rule.PathRegex, relative)
		if err != nil {
			return nil, fmt.Errorf("%s has a wrong path_regex: %w", config, err)
		}

		if matches {
			rule.config, rule.path = config, path

			return &rule, nil
		}
	}

	return nil, nil //nolint:nilnil // To have no rule is no fault.
}
