//go:build unix

package tui

import (
	"os"

	"golang.org/x/sys/unix"
)

// canDraw refuses a background job, which the system would stop for touching the terminal.
func canDraw() bool {
	if kind := os.Getenv("TERM"); kind == "" || kind == "dumb" {
		return false
	}
	foreground, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	return err == nil && foreground == unix.Getpgrp()
}
