package client

import "syscall"

// processAttributes gives the plugin a group of its own, which spares it the terminal's Ctrl-C,
// and a parent-death signal, which reaches it even when it is too frozen to see its input close.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
