package kubernetes_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

type args = labtest.Args

const module = "talos_k8s_upgrade"

func distinct(text string) []string {
	return slices.Compact(slices.Sorted(strings.FieldsSeq(text)))
}

// images asks the real kubectl what the pods with a label run.
func images(t *testing.T, lab *labtest.Lab, app string) []string {
	t.Helper()

	return distinct(lab.Kubectl(t, "-n", "kube-system", "get", "pods", "-l", "k8s-app in ("+app+")", "-o", "jsonpath={.items[*].spec.containers[0].image}"))
}

func assertRuns(t *testing.T, lab *labtest.Lab, version string) {
	t.Helper()

	assert.Equal(t, []string{version}, distinct(lab.Kubectl(t, "get", "nodes", "-o", "jsonpath={.items[*].status.nodeInfo.kubeletVersion}")))

	running := images(t, lab, "kube-apiserver,kube-controller-manager,kube-scheduler,kube-proxy")
	assert.Len(t, running, 4)

	for _, image := range running {
		assert.True(t, strings.HasSuffix(image, ":"+version), image)
	}
}

func applied(t *testing.T, lab *labtest.Lab, mark int) labtest.Entries {
	t.Helper()

	return lab.Changes(t).Since(mark).Of(journal.ApplyConfig)
}

// writes are all that clients did since the mark, bookkeeping included.
func writes(t *testing.T, lab *labtest.Lab, mark int) labtest.Entries {
	t.Helper()

	return lab.Journal(t).Since(mark).Where(func(e labtest.Entry) bool { return e.Change || e.Action == journal.Write })
}

// moved matches the moment at which a node's component goes to a minor.
func moved(node, component, minor string) func(labtest.Entry) bool {
	return func(e labtest.Entry) bool {
		return e.Action == journal.Versions && e.Node == node && strings.Contains(e.Details[component], minor+".")
	}
}

func config(t *testing.T, lab *labtest.Lab, node, id string) string {
	t.Helper()

	return lab.Talosctl(t, "-n", lab.Node(t, node), "get", "machineconfig", id, "-o", "yaml")
}
