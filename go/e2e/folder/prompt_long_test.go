//go:build long

package folder_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/lab/journal"
	"daytwo.talos/internal/labtest"
)

// onTerminal runs a command on a terminal of its own. Ansible discards what is typed just after a prompt, so the answer is repeated.
const onTerminal = `
import os, pty, sys, threading, time

def answer(terminal):
    while True:
        time.sleep(0.5)
        os.write(terminal, sys.argv[1].encode() + b"\r")

def read(terminal):
    shown = os.read(terminal, 65536)
    if b"Type yes" in shown:
        threading.Thread(target=answer, args=(terminal,), daemon=True).start()
    return shown

sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[2:], read)))
`

func TestOnATerminalAWipeNeedsAYes(t *testing.T) {
	s := adopted(t, labtest.Options{ControlPlanes: 1, Workers: 1, Talos: "v1.12.6"})
	s.addNode(t, "w2", s.Add(t, "w2"), "state: present")
	s.run(t, "converge", nil).OK(t)
	s.edit(t, "state: present", "state: absent")

	converge := func(answer string) labtest.Output {
		return labtest.StartProcess(t, labtest.AnsibleEnv(t), "python3", "-c", onTerminal, answer,
			"ansible-playbook", "daytwo.talos.converge", "-e", "talos_cluster_dir="+s.dir, "-e", "remove_node_snapshot_dest="+t.TempDir()).Wait(t)
	}

	mark := s.Mark(t)
	refused := converge("no")
	assert.NotZero(t, refused.Code)
	assert.Contains(t, refused.String(), "Wipe w2? Type yes")
	assert.Contains(t, refused.String(), "was not confirmed")
	require.Empty(t, s.written(t, mark).Lines())

	agreed := converge("yes")
	require.Zero(t, agreed.Code, agreed.String())
	assert.Equal(t, 1, strings.Count(agreed.String(), "Type yes"), "it asks once")
	assert.Equal(t, []string{"reset w2"}, s.Journal(t).Since(mark).Of(journal.Reset).Lines())
	s.RequireCleanAudit(t)
}
