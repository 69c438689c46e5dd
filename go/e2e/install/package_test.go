package install_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// dist is the folder that `make dist` filled, for this platform only: each other one costs minutes.
func dist(t *testing.T) string {
	t.Helper()

	return once(t, "dist", func(dir string) { tool(t, "make", "dist", "DIST="+dir, "PLATFORMS="+platform) })
}

func tarball(t *testing.T, suffix string) string {
	t.Helper()

	return filepath.Join(dist(t), "daytwo-talos-"+version(t)+suffix+".tar.gz")
}

// repository commits the working tree elsewhere, so that what is tested need not be committed here.
func repository(t *testing.T) string {
	t.Helper()

	return "git+file://" + once(t, "repository", func(dir string) {
		git := []string{"--git-dir", filepath.Join(dir, ".git"), "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.org"}

		tool(t, "git", "init", "--quiet", dir)
		tool(t, "git", append(git, "add", "--all")...)
		tool(t, "git", append(git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Test")...)
	})
}

func install(t *testing.T, c core, source string) user {
	t.Helper()

	u := user{core: c, collections: t.TempDir()}
	u.mustRun(t, "ansible-galaxy", "collection", "install", "--offline", "-p", u.collections, source)

	return u
}

// withGo adds Go to a user's PATH, with the caches that are already warm.
func (u user) withGo(t *testing.T) user {
	t.Helper()

	env := strings.Split(tool(t, "go", "env", "GOROOT", "GOCACHE", "GOMODCACHE"), "\n")

	return u.with("PATH="+systemPath(t)+":"+filepath.Join(env[0], "bin"), "GOCACHE="+env[1], "GOMODCACHE="+env[2], "GOFLAGS=", "GOTELEMETRY=off")
}

// upgradeLab takes the shared lab to its next patch release by the playbook's FQCN, with a vaulted talosconfig.
func upgradeLab(t *testing.T, u user) labtest.Output {
	t.Helper()

	lab := shared.Get(t)
	mark, target := lab.Mark(t), nextVersion(t, lab)
	args := append(u.vaulted(t, "talosconfig_content", read(t, lab.Talosconfig)), "-vvv", "-e", "talos_version="+target, "daytwo.talos.rolling_upgrade")
	out := u.mustRun(t, "ansible-playbook", args...)

	requireVersion(t, lab, target)
	lab.RequireCleanAuditSince(t, mark)
	assert.NotContains(t, out.String(), talosconfigOf(t, lab).Key[:80])

	return out
}

func nextVersion(t *testing.T, lab *labtest.Lab) string {
	t.Helper()

	var patch int

	_, err := fmt.Sscanf(lab.Module(t, "talos_info", nil).OK(t).Get("nodes.0.version").(string), "v1.9.%d", &patch)
	require.NoError(t, err)

	return fmt.Sprintf("v1.9.%d", patch+1)
}

func requireVersion(t *testing.T, lab *labtest.Lab, want string) {
	t.Helper()

	for _, node := range lab.Nodes(t) {
		require.Contains(t, lab.Talosctl(t, "version", "--nodes", node.IP), want+"\n", node.Name)
	}
}

func TestDistHasSmallSourceAndChecksums(t *testing.T) {
	source, err := os.Stat(tarball(t, ""))
	require.NoError(t, err)
	assert.Less(t, source.Size(), int64(20_000_000), "Galaxy's limit")

	listing := tool(t, "tar", "-tzf", tarball(t, ""))
	assert.Contains(t, listing, "go/cmd/daytwo-talos/main.go")

	for _, unwanted := range []string{"plugins/bin", "playbooks/collections", "_test.go", "__pycache__"} {
		assert.NotContains(t, listing, unwanted)
	}

	for _, path := range []string{tarball(t, ""), tarball(t, "-"+platform), filepath.Join(dist(t), "bin", "daytwo-talos-"+platform)} {
		line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, path))), strings.TrimPrefix(path, dist(t)+"/"))
		assert.Contains(t, read(t, filepath.Join(dist(t), "SHA256SUMS")), line)
	}
}

func TestTarballUpgradesACluster(t *testing.T) {
	upgradeLab(t, install(t, oldest, tarball(t, "-"+platform)))
}

// The roles share task files that are chosen as Ansible loads them, and Ansible caches what it loads.
func TestBothRollingRolesWorkInOnePlay(t *testing.T) {
	onEachCore(t, func(t *testing.T, c core) {
		lab := shared.Get(t)
		mark := lab.Mark(t)

		user{core: c, collections: labtest.Path("playbooks", "collections")}.mustRun(t, "ansible-playbook", labtest.Path("tests/integration/install/both_rolls.yml"),
			"-e", "talosconfig="+lab.Talosconfig, "-e", "rolling_reboot_nodes=w1", "-e", "talos_version="+nextVersion(t, lab))

		assert.Equal(t, []string{"reboot w1", "upgrade cp1", "upgrade w1"}, lab.Journal(t).Since(mark).Of(journal.Reboot, journal.Upgrade).Lines())
		lab.RequireCleanAuditSince(t, mark)
	})
}

func TestGitInstallBuildsOnceAndUpgradesACluster(t *testing.T) {
	cache := t.TempDir()
	u := install(t, newest, repository(t)).withGo(t).with("DAYTWO_TALOS_CACHE=" + cache)

	// Root can write anyway, so the listing is compared too.
	tool(t, "chmod", "-R", "a-w", u.collections)
	t.Cleanup(func() { tool(t, "chmod", "-R", "u+w", u.collections) })

	u = u.with("PYTHONDONTWRITEBYTECODE=1")
	before := tool(t, "find", u.collections)

	out := u.mustRun(t, "ansible", "all", "-i", "a,b,c,d,e,f", "-f", "6", "-m", "daytwo.talos.talos_info", "-a", "talosconfig="+shared.Get(t).Talosconfig)
	assert.Equal(t, 6, count(out, "SUCCESS"))
	assert.Equal(t, 1, count(out, "Building the daytwo-talos binary"))

	assert.Zero(t, count(upgradeLab(t, u), "Building the daytwo-talos binary"))
	assert.Equal(t, before, tool(t, "find", u.collections))

	built, err := os.ReadDir(cache)
	require.NoError(t, err)
	assert.Len(t, built, 1)
}

func TestSourceInstallSaysHowToGetABinary(t *testing.T) {
	u := install(t, newest, tarball(t, ""))
	info := func(u user, args ...string) string {
		return u.run(t, "ansible", append(args, "localhost", "-m", "daytwo.talos.talos_info", "-a", "talosconfig=/missing")...).String()
	}

	const binaryRan = "talosconfig /missing does not exist"

	onPath := t.TempDir()
	require.NoError(t, os.Symlink(labtest.ModuleBinary(), filepath.Join(onPath, "daytwo-talos")))
	withBinary := u.with("PATH=" + systemPath(t) + ":" + onPath)

	t.Run("without Go it names the tarball, and needs no home", func(t *testing.T) {
		out := info(u.with("HOME=/dev/null/home", "TMPDIR="+t.TempDir()))
		assert.Contains(t, out, "Go is not on PATH to build one. Install the tarball "+filepath.Base(tarball(t, "-"+platform)))
		assert.Contains(t, out, `"reason": "binary_missing"`)
	})

	t.Run("a failed build shows what Go said", func(t *testing.T) {
		assert.Contains(t, info(u.withGo(t).with("GOMODCACHE="+t.TempDir(), "GOPROXY=off", "HOME="+scratch)), "module lookup disabled by GOPROXY=off")
	})

	t.Run("a binary on PATH is used", func(t *testing.T) {
		assert.Contains(t, info(withBinary), binaryRan)
	})

	t.Run("a named binary is used, or nothing", func(t *testing.T) {
		assert.Contains(t, info(u, "-e", "daytwo_talos_binary="+labtest.ModuleBinary()), binaryRan)
		assert.Contains(t, info(withBinary.with("DAYTWO_TALOS_BINARY=/no/such")), "binary /no/such does not exist")
	})

	t.Run("a binary of another version is refused", func(t *testing.T) {
		manifest := u.collection("MANIFEST.json")
		write(t, manifest, strings.Replace(read(t, manifest), `"version": "`+version(t), `"version": "99.0.0`, 1))
		assert.Contains(t, info(withBinary), "is version "+version(t)+", but the collection is version 99.0.0")
	})
}
