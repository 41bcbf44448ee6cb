// Package nvidia reads and adjusts NVIDIA cards through NVML, which takes Linux and cgo.
package nvidia
