package health_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLogsAndFilesAreTailed(t *testing.T) {
	lab := sound(t)

	result := lab.Module(t, "talos_logs", args{"nodes": "w1,cp1", "services": "kubelet", "kernel": true, "files": "/etc/os-release", "lines": 2}).OK(t)

	assert.Len(t, result.Get("logs"), 6)
	assert.NotEmpty(t, result.Get("logs.0.lines"))
	assert.NotEmpty(t, result.Get("logs.1.lines"))
	assert.Equal(t, []any{"VERSION_ID=v1.9.6", `PRETTY_NAME="Talos (v1.9.6)"`}, result.Get("logs.2.lines"))
	assert.Equal(t, true, result.Get("logs.2.truncated"))
	assert.Empty(t, result.Get("diagnoses"))
}

func TestWhatCannotBeReadIsNamedAndKeysAreRefused(t *testing.T) {
	lab := sound(t)
	read := func(option, value string) args { return args{"node": "cp1", option: value} }

	assert.Contains(t, lab.Module(t, "talos_logs", read("service", "kublet")).Fails(t, "invalid_argument").Msg, "kubelet")
	assert.Contains(t, lab.Module(t, "talos_logs", read("file", "/etc/nothing")).Fails(t, "error").Msg, "no such file")
	lab.Module(t, "talos_logs", read("lines", "0")).Fails(t, "invalid_argument")

	for _, path := range []string{"/system/state/config.yaml", "/etc/../system//state/config.yaml", "/var/lib/etcd/member/snap/db"} {
		assert.Empty(t, lab.Module(t, "talos_logs", read("file", path)).Fails(t, "secret_file").Get("logs"))
	}
}

func TestASecretOfTheConfigIsHiddenWhereverItTurnsUp(t *testing.T) {
	lab := sound(t)
	read := args{"node": "w2", "file": "/proc/cmdline"}

	const line = "talos.platform=metal"

	assert.Contains(t, lab.Module(t, "talos_logs", read).OK(t).Stdout, line)

	login := args{"registry.example": args{"auth": args{"username": "user", "password": line}}}
	lab.Module(t, "talos_config", args{"nodes": "w2", "patches": []args{{"machine": args{"registries": args{"config": login}}}}}).OK(t)

	assert.NotContains(t, lab.Module(t, "talos_logs", read).OK(t).Stdout, line)
}

func TestANodeIsDiagnosedOnDemand(t *testing.T) {
	lab := sound(t)
	fault(t, lab, "w2", "kubelet-down")

	result := lab.Module(t, "talos_logs", args{"node": "w2"}).OK(t)

	assert.Equal(t, false, result.Get("diagnoses.0.ready"))
	assert.NotEmpty(t, result.Get("diagnoses.0.unmet_conditions"))
	assert.NotEmpty(t, result.Get("diagnoses.0.events"))
	assert.NotEmpty(t, result.Get("diagnoses.0.failing_services.0.log"))
	assert.Empty(t, result.Get("diagnoses.0.errors"))

	fault(t, lab, "w2", "talos-refused")
	assert.Equal(t, false, lab.Module(t, "talos_logs", args{"node": "w2"}).Fails(t, "unreachable").Get("diagnoses.0.reachable"))
}
