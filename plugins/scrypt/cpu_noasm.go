//go:build !amd64 || purego

package scrypt

import "github.com/adit-miner/adit/sdk/cpu"

var vectorCodes map[cpu.Level]vectorCode
