package etcd_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"daytwo.talos/internal/labtest"
)

// BenchmarkSnapshot saves a 1 GB snapshot with the module and with talosctl, in turn.
//
//	go test ./e2e/etcd -run '^$' -bench Snapshot -benchtime 3x
func BenchmarkSnapshot(b *testing.B) {
	s, folder := &site{Lab: labtest.Start(b, labtest.Options{})}, b.TempDir()
	direct, value := s.etcd(b, "cp1"), make([]byte, 1<<20)

	for i := range 1000 {
		_, _ = rand.Read(value)
		_, err := direct.Put(b.Context(), fmt.Sprint("/ballast/", i), string(value))
		require.NoError(b, err)
	}

	dest, request := filepath.Join(folder, "etcd.snapshot"), filepath.Join(folder, "args.json")
	require.NoError(b, os.WriteFile(request, fmt.Appendf(nil, `{"_ansible_module_name":"talos_etcd_snapshot","talosconfig":%q,"dest":%q}`, s.Talosconfig, dest), 0o600))

	var ours, theirs usage

	for b.Loop() {
		theirs.add(b, dest, "talosctl", "--talosconfig", s.Talosconfig, "-n", s.Node(b, "cp1"), "etcd", "snapshot", dest)
		ours.add(b, dest, labtest.ModuleBinary(), request)
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours.time.Seconds()/theirs.time.Seconds(), "ours/talosctl")

	for name, used := range map[string]usage{"ours": ours, "talosctl": theirs} {
		b.ReportMetric(used.time.Seconds()/float64(b.N), name+"-s")
		b.ReportMetric(used.cpu.Seconds()/float64(b.N), name+"-cpu-s")
		b.ReportMetric(float64(used.peak)/1e6, name+"-peak-MB")
	}
}

type usage struct {
	time, cpu time.Duration
	peak      int64
}

func (u *usage) add(b *testing.B, dest, program string, arguments ...string) {
	b.Helper()

	command, began := exec.CommandContext(b.Context(), program, arguments...), time.Now()
	out, err := command.CombinedOutput()
	require.NoError(b, err, string(out))

	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}

	u.time, u.cpu, u.peak = u.time+time.Since(began), u.cpu+command.ProcessState.UserTime()+command.ProcessState.SystemTime(), max(u.peak, peak)

	info, err := os.Stat(dest)
	require.NoError(b, err)
	require.Greater(b, info.Size(), int64(1e9))
	require.NoError(b, os.Remove(dest))
}
