//go:build unix && !linux

package client

import "syscall"

// processAttributes gives the plugin a group of its own, which spares it the terminal's Ctrl-C.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
