// Package simulated describes the benchmark's imaginary GPUs, which adit-plugin-simulated serves.
package simulated

import "fmt"

const (
	// Name is the plugin's and its algorithm's.
	Name = "simulated"
	// Devices is the number of GPUs.
	Devices = 16
	// Rate is the hashes that each does in a second.
	Rate = 20e9
	// HashesPerShare is the distance between winning nonces.
	HashesPerShare = 1 << 31
)

// DeviceID returns a GPU's UUID.
func DeviceID(index int) string { return fmt.Sprintf("00000000-0000-0000-0000-%012x", index+1) }
