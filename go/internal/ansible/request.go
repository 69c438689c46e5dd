package ansible

import (
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"daytwo.talos/internal/base/finding"
	"daytwo.talos/internal/base/remedy"
	"daytwo.talos/internal/base/text"
	"daytwo.talos/internal/base/vault"
)

// request is an arguments file: the task's options, Ansible's own keys, and those of our action plugin.
type request struct {
	Check       bool   `json:"_ansible_check_mode"`
	Diff        bool   `json:"_ansible_diff"`
	NoLog       bool   `json:"_ansible_no_log"`
	AnsibleName string `json:"_ansible_module_name"`

	// Module outranks AnsibleName, which names the launcher when there is one.
	Module string `json:"_daytwo_module"`
	// Version is that of the collection that calls.
	Version string `json:"_daytwo_version"`
	// Progress says that the parent process shows stderr live, and waits for the result.
	Progress bool `json:"_daytwo_progress"`
	// Fallbacks are an inventory host's values, for those options that the module has and the task left out.
	Fallbacks map[string]any `json:"_daytwo_fallbacks"`
	// Host is what else the inventory says about the host.
	Host host `json:"_daytwo_host"`
	// Files are the input files that the action plugin looked for, by their paths as given.
	Files map[string]text.Supplied `json:"_daytwo_files"`
	// Vault holds the run's passwords, if the arguments came on stdin.
	Vault vault.Keyring `json:"_daytwo_vault"`
	// Caller is set inside our roles.
	Caller remedy.Caller `json:"_daytwo_caller"`
	// HookOf names the role of ours whose hook the task is in.
	HookOf string `json:"_daytwo_hook_of"`
	// Brief asks for only the progress that an operator follows a roll by.
	Brief bool `json:"_daytwo_brief"`

	arguments map[string]any
}

func parseRequest(input []byte) (request, error) {
	var req request

	// The parser's own message is left out, since it quotes the input.
	if parseJSON(string(input), &req.arguments) != nil || req.arguments == nil {
		return req, finding.Failf(finding.InvalidArgument, "the arguments are not one JSON object")
	}

	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](parseJSON(string(input), &req)); ok {
		return req, finding.Failf(finding.InvalidArgument, "%s must be a %s", wrong.Field, wrong.Type.Kind())
	}

	maps.DeleteFunc(req.arguments, func(key string, _ any) bool {
		return strings.HasPrefix(key, "_ansible_") || strings.HasPrefix(key, "_daytwo_")
	})

	return req, nil
}

// module finds the module that is meant. Ansible runs a binary from library/ as a copy named AnsiballZ_<name>.
func (r request) module(modules Registry, program string) (Definition, error) {
	candidates := []string{r.Module}
	if r.Module == "" {
		candidates = []string{r.AnsibleName, strings.TrimPrefix(filepath.Base(program), "AnsiballZ_")}
	}

	candidates = slices.DeleteFunc(candidates, func(name string) bool { return name == "" })

	for i, name := range candidates {
		candidates[i] = name[strings.LastIndex(name, ".")+1:]

		if module, ok := modules[candidates[i]]; ok {
			return module, nil
		}
	}

	name := append(candidates, "")[0]

	return Definition{}, finding.Failf(finding.InvalidArgument, "there is no module named %q. %s", finding.Shorten(name, longestQuoted), text.Suggest(name, modules.Names()))
}

// options decodes the task's arguments, completed from its host.
func (r request) options(module Definition, call *Call) (opts any, err error) {
	call.supplyFiles(r.Files)
	call.Vault, call.Diff = r.Vault, r.Diff

	arguments := r.argumentsFor(module)

	if call.InventoryTalosconfig, err = r.Host.complete(module, arguments); err != nil {
		return nil, err
	}

	return module.decode(arguments, call)
}

func (r request) argumentsFor(module Definition) map[string]any {
	arguments := maps.Clone(r.arguments)

	for name, value := range r.Fallbacks {
		option, ok := findOption(module.Options(), name)
		if ok && !slices.ContainsFunc(option.names(), func(alias string) bool { return !unset(arguments[alias]) }) {
			arguments[option.Name] = value
		}
	}

	return arguments
}
