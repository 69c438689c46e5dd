package install_test

import (
	"fmt"
	"net"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

// bastion is a real sshd on loopback, whose sessions have a home of their own.
type bastion struct{ inventory, home string }

func startBastion(t *testing.T, sessionPath string) bastion {
	t.Helper()

	dir, home := t.TempDir(), t.TempDir()
	hostKey, userKey := filepath.Join(dir, "host"), filepath.Join(dir, "user")

	for _, key := range []string{hostKey, userKey} {
		tool(t, filepath.Join(extras, "bin", "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())

	port := listener.Addr().(*net.TCPAddr).Port
	config := write(t, filepath.Join(dir, "sshd_config"), fmt.Sprintf(`ListenAddress 127.0.0.1:%d
HostKey %s
AuthorizedKeysFile %s.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
Subsystem sftp internal-sftp
SetEnv HOME=%s PROBE=bastion PATH=%s:/usr/bin:/bin
`, port, hostKey, userKey, home, sessionPath))
	labtest.StartProcess(t, nil, filepath.Join(extras, "bin", "sshd"), "-D", "-e", "-f", config).WaitOutput(t, "Server listening")

	knownHosts := write(t, filepath.Join(dir, "known_hosts"), fmt.Sprintf("[127.0.0.1]:%d %s", port, read(t, hostKey+".pub")))

	return bastion{home: home, inventory: writeTemp(t, "bastion.ini", `bastion ansible_host=127.0.0.1 ansible_port=%d ansible_ssh_private_key_file=%s `+
		`ansible_ssh_args="-F none -o IdentitiesOnly=yes -o UserKnownHostsFile=%s" ansible_ssh_timeout=120 ansible_python_interpreter=%s`,
		port, userKey, knownHosts, filepath.Join(extras, "bin", "python"))}
}

func (b bastion) cached(t *testing.T) []string {
	t.Helper()

	paths, err := filepath.Glob(filepath.Join(b.home, ".cache", "daytwo-talos", "*"))
	require.NoError(t, err)

	return paths
}

func TestBastionRunsModulesFromItsCache(t *testing.T) {
	onEachCore(t, func(t *testing.T, c core) {
		b := startBastion(t, t.TempDir())
		out := prober(t, c).mustRun(t, "ansible-playbook", "-i", b.inventory, playbook("probe/bastion.yml"))

		assert.Equal(t, 1, count(out, "Copying the daytwo-talos binary to bastion"), out.String())
		assert.NotContains(t, out.String(), "WARNING")
		assert.Len(t, b.cached(t), 1)
	})
}

func TestCtrlCReachesTheBastion(t *testing.T) {
	b := startBastion(t, t.TempDir())
	w := startWaiting(t, prober(t, newest), "-i", b.inventory, "-e", "machine=bastion")

	w.Signal(t, syscall.SIGINT)
	w.requireCleanStop(t)
}

func TestBastionGetsTheBinaryOfItsOwnPlatform(t *testing.T) {
	const other = "daytwo-talos-darwin-arm64"

	tools := t.TempDir()
	writeScript(t, filepath.Join(tools, "uname"), "if [ $1 = -s ]; then echo Darwin; else echo arm64; fi")

	u := prober(t, newest)
	b := startBastion(t, tools)

	// A script marks which file was chosen, since this machine could not run the real one.
	script := writeScript(t, filepath.Join(tools, other), `echo '{"failed": true, "msg": "this is `+other+`"}'`)

	out := u.with("PATH="+systemPath(t)+":"+tools).run(t, "ansible-playbook", "-i", b.inventory, playbook("probe/bastion.yml"))
	assert.Contains(t, out.Stdout, "this is "+other)
	require.Len(t, b.cached(t), 1)
	assert.Equal(t, read(t, script), read(t, b.cached(t)[0]))
}
