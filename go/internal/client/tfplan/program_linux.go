package tfplan

import "syscall"

// detached keeps the terminal's Ctrl-C from the program, which takes a second interrupt as an order
// to exit without saving its state. It is interrupted if we are killed, so it does not outlive the lock.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGINT}
}
