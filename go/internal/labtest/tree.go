package labtest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// KillAll is Kill for the program and all its descendants, as when their machine dies. Ansible's workers leave the
// process group, and would otherwise stop their modules in good order.
func (p *Process) KillAll() {
	var frozen []int
	// A frozen process starts no other, and cannot react to the end of its parent.
	for found := []int{p.cmd.Process.Pid}; len(found) > 0 && p.Running(); found = childrenOutside(frozen) {
		for _, pid := range found {
			_ = syscall.Kill(pid, syscall.SIGSTOP) // it may have ended meanwhile
		}
		frozen = append(frozen, found...)
	}
	for _, pid := range slices.Backward(frozen) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	<-p.done
}

// childrenOutside lists the children of the processes that are not among them.
func childrenOutside(family []int) []int {
	var children []int
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) < 2 {
			continue
		}
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		if parent, _ := strconv.Atoi(string(fields[1])); slices.Contains(family, parent) && !slices.Contains(family, pid) {
			children = append(children, pid)
		}
	}
	return children
}
