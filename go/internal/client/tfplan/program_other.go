//go:build !linux

package tfplan

import "syscall"

// detached keeps the terminal's Ctrl-C from the program, which takes a second interrupt as an order
// to exit without saving its state. If we are killed, it ends on its next write to our pipe.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true}
}
