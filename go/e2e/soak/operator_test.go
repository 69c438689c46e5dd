package soak_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

// secret is in every config patch, and must be in no output.
const secret = "m4rker-0f-the-s0ak"

// order is what an operator asks for, and asks for again in a rerun.
type order struct {
	job      job
	playbook bool
	nodes    []string
	batch    int
	// version is the Talos version of an upgrade, and the value that a config job sets.
	version   string
	endpoints []string
	// folder is set for the role converge.
	folder string
}

// limits are how long a run waits.
type limits struct{ step, whole, connect, trial, lock string }

var (
	// patient limits hold on an overloaded machine, and outlast every passing fault.
	patient = limits{step: "90s", whole: "4m", connect: "1m", trial: "90s", lock: "30s"}
	// hasty limits are for runs that may have to give up.
	hasty = limits{step: "10s", whole: "40s", connect: "8s", trial: "8s", lock: "2s"}
	// healed limits are patient, but leave nothing to wait out.
	healed = limits{step: "90s", whole: "4m", connect: "1m", trial: "90s", lock: "2s"}
)

// answer is what a run says of itself.
type answer struct {
	Changed, Failed bool
	Reason, Msg     string
	Nodes           []struct{ Name, Status, Version string }

	output string
}

// operator is a run under way.
type operator struct {
	order
	*labtest.Process

	killed bool
	// answer waits for the end.
	answer func() answer
}

func merged(base, over args) args {
	all := maps.Clone(base)
	maps.Copy(all, over)

	return all
}

// module starts a module of some build of the product.
func (s *site) module(t *testing.T, binary, name string, options args) *operator {
	t.Helper()

	data, err := json.Marshal(merged(options, args{
		"_ansible_module_name": name, "_ansible_diff": true, "_daytwo_progress": true, "talosconfig": s.Talosconfig, "kubeconfig": s.Kubeconfig,
	}))
	require.NoError(t, err)

	path := filepath.Join(t.TempDir(), "args.json")
	require.NoError(t, os.WriteFile(path, data, 0o600))

	process := labtest.StartProcess(t, nil, binary, path)

	return &operator{Process: process, answer: func() answer {
		output := process.Wait(t)
		said := answer{output: output.Stderr + output.Stdout}
		require.NoError(t, json.Unmarshal([]byte(output.Stdout), &said), said.output)

		return said
	}}
}

// prepare does what comes before the run's first step, and returns the function that starts the run.
func (s *site) prepare(t *testing.T, binary string, o order, l limits) (start func() *operator) {
	t.Helper()

	options := args{
		"nodes": o.nodes, "endpoints": o.endpoints, "connect_timeout": l.connect, "lock_duration": l.lock,
		"reboot_timeout": l.step, "delete_options": args{"wait_timeout": l.step},
	}

	var begin func() *operator

	switch {
	case o.playbook:
		begin = func() *operator {
			return s.role(t, o, merged(options, args{"batch_size": o.batch, "health_timeout": l.step}))
		}
	case o.job == upgrade:
		begin = func() *operator {
			return s.module(t, binary, "talos_upgrade", merged(options, args{"version": o.version, "batch_size": o.batch, "timeout": l.whole}))
		}
	case o.job == reboot:
		begin = s.prepareReboot(t, binary, merged(options, args{"batch_size": o.batch, "timeout": l.whole}), l)
	default:
		begin = func() *operator {
			return s.module(t, binary, "talos_config", merged(options, args{
				"mode": map[job]string{configure: "auto", configureReboot: "reboot"}[o.job], "settle_time": "300ms", "try_timeout": l.trial, "timeout": l.whole,
				"patches": []args{{"machine": args{
					"nodeLabels": args{"soak": o.version},
					"registries": args{"config": args{"registry.example": args{"auth": args{"username": "soak", "password": secret + o.version}}}},
				}}},
			}))
		}
	}

	return func() *operator {
		run := begin()
		run.order = o

		return run
	}
}

// prepareReboot opens the operation as the role does, since without one each run reboots again.
func (s *site) prepareReboot(t *testing.T, binary string, options args, l limits) (start func() *operator) {
	t.Helper()

	var lock struct {
		Token string `json:"lock_token"`
	}

	taken := s.module(t, binary, "k8s_maintenance_lock", args{"operation": "rolling_reboot", "lock_duration": l.lock}).Wait(t)
	require.NoError(t, json.Unmarshal([]byte(taken.Stdout), &lock))
	require.NotEmpty(t, lock.Token, taken.String())

	return func() *operator {
		run := s.module(t, binary, "talos_reboot", merged(options, args{"lock_token": lock.Token}))
		rebooted := run.answer

		run.answer = func() answer {
			said := rebooted()
			// A lock that cannot be released lapses.
			said.output += s.module(t, binary, "k8s_maintenance_lock", args{
				"state": "absent", "lock_token": lock.Token, "timeout": l.connect, "outcome": map[bool]string{true: "failed", false: "finished"}[said.Failed],
			}).answer().output

			return said
		}

		return run
	}
}

// convergeOptions ask for the order's nodes alone.
func convergeOptions(o order, options args) args {
	nodes := args{}
	for _, node := range o.nodes {
		nodes[node] = args{"talos": o.version, "patches": []args{{"machine": args{"env": args{"SOAK_PASSWORD": secret + o.version}}}}}
	}

	return merged(options, args{
		"nodes": nil, "skip": slices.DeleteFunc(slices.Clone(allNodes), func(node string) bool { return nodes[node] != nil }),
		"cluster_dir": o.folder, "cluster_data": args{"talos": o.version, "nodes": nodes}, "canary_soak": 0,
	})
}

var quietTask = regexp.MustCompile(`(?m)^TASK .*\n(?:ok: \[localhost\]|skipping: .*|included: .*)\n\n`)

// role starts a playbook, whose answer is its report.
func (s *site) role(t *testing.T, o order, options args) *operator {
	t.Helper()

	role, report := "rolling_"+string(o.job), filepath.Join(t.TempDir(), "report")
	vars := args{"talos_version": o.version}

	if o.folder != "" {
		role, options = "converge", convergeOptions(o, options)
	}

	vars[role+"_report"] = report

	for name, value := range options {
		vars[role+"_"+name] = value
	}

	run := s.StartPlaybook(t, "playbooks/"+role+".yml", vars)

	return &operator{Process: run.Process, answer: func() answer {
		play := run.Wait(t)

		var written struct {
			answer
			Failure string
		}

		text, err := os.ReadFile(report + ".json")
		require.NoError(t, err, play.String())
		require.NoError(t, json.Unmarshal(text, &written))

		said := written.answer
		said.Failed, said.Msg, said.output = play.Code != 0, written.Failure, quietTask.ReplaceAllString(play.String(), "")
		// The recap does not count a failed task that changed something.
		said.Changed = play.Recap.Changed > 0 || strings.Contains(said.output, `"changed": true`)

		return said
	}}
}
