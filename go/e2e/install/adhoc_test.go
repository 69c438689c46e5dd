package install_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

func TestAdHocUpgradeByEachKindOfName(t *testing.T) {
	lab, library := shared.Get(t), t.TempDir()
	require.NoError(t, os.Symlink(labtest.ModuleBinary(), filepath.Join(library, "talos_upgrade")))

	target := nextVersion(t, lab)
	upgrade := func(u user, module, node string, flags ...string) string {
		arguments := fmt.Sprintf("nodes=%s version=%s", node, target)

		return u.with("TALOSCONFIG="+lab.Talosconfig).mustRun(t, "ansible", append(flags, "localhost", "-m", module, "-a", arguments)...).Stdout
	}

	byShortName := inCheckout(newest).with("ANSIBLE_ACTION_PLUGINS=" + labtest.Path("plugins", "action"))
	withBareBinary := user{core: newest, collections: t.TempDir()}.with("ANSIBLE_LIBRARY=" + library)
	byCheckoutConfig := user{core: oldest, collections: labtest.Path("playbooks", "collections")}.with("ANSIBLE_CONFIG=" + labtest.Path("playbooks", "ansible.cfg"))

	mark := lab.Mark(t)
	assert.Contains(t, upgrade(withBareBinary, "talos_upgrade", "cp1", "--check"), "localhost | CHANGED")
	assert.Empty(t, lab.Changes(t).Since(mark))

	assert.Contains(t, upgrade(byShortName, "talos_upgrade", lab.Node(t, "cp1")), "localhost | CHANGED")
	assert.Contains(t, upgrade(withBareBinary, "talos_upgrade", "w1"), "localhost | CHANGED")
	requireVersion(t, lab, target)

	assert.Contains(t, upgrade(inCheckout(newest), "daytwo.talos.talos_upgrade", "cp1,w1"), "localhost | SUCCESS")
	assert.Contains(t, upgrade(byCheckoutConfig, "talos_upgrade", "cp1,w1"), "localhost | SUCCESS")
	assert.Equal(t, []string{"boot cp1", "boot w1"}, lab.Journal(t).Since(mark).Of(journal.Boot).Lines())
}

func TestDocumentationFileAloneSaysWhatIsMissing(t *testing.T) {
	out := inCheckout(newest).with("ANSIBLE_LIBRARY="+labtest.Path("plugins", "modules")).run(t, "ansible", "localhost", "-m", "talos_info")

	assert.NotZero(t, out.Code)
	assert.Contains(t, out.String(), "Use daytwo.talos.talos_info")
}
