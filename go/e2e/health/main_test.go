package health_test

import (
	"os"
	"testing"

	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

var shared = labtest.Shared{Options: labtest.Options{ControlPlanes: 3, Workers: 2, Talos: "v1.9.6", Kubernetes: "v1.32.0"}}

func TestMain(m *testing.M) {
	code := m.Run()

	shared.Down()
	os.Exit(code)
}

// sound returns the lab once whatever the last test broke has mended.
func sound(t *testing.T) *labtest.Lab {
	t.Helper()

	lab := shared.Get(t)
	lab.Module(t, "talos_health", args{"timeout": "3m"}).OK(t)

	return lab
}

// fault injects a fault until the test ends.
func fault(t *testing.T, lab *labtest.Lab, node, kind string) {
	t.Helper()

	lab.Fault(t, node, kind)
	t.Cleanup(func() { lab.ClearFault(t, node, kind) })
}

// failing asks until the module fails for that reason, since a fault takes a moment to show.
func failing(t *testing.T, lab *labtest.Lab, reason string, given args) (result labtest.Result) {
	t.Helper()

	given["timeout"] = "1s"

	labtest.Eventually(t, "talos_health to fail with "+reason, func() bool {
		result = lab.Module(t, "talos_health", given)

		return result.Failed && result.Reason == reason
	})

	return result
}

// operation takes the lock and opens an operation, as a role does.
func operation(t *testing.T, lab *labtest.Lab) (token any) {
	t.Helper()

	token = lab.Module(t, "k8s_maintenance_lock", args{"operation": "test"}).OK(t).Get("lock_token")
	t.Cleanup(func() { lab.Module(t, "k8s_maintenance_lock", args{"state": "absent", "lock_token": token}).OK(t) })

	return token
}
