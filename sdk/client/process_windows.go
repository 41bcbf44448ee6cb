package client

import (
	"os"
	"syscall"
)

// processAttributes gives the plugin a group of its own, which spares it the console's Ctrl-C.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) { _ = leader.Kill() }
