//go:build !amd64 || purego

package ethash

import "github.com/adit-miner/adit/sdk/cpu"

var vectorCodes map[cpu.Level]vectorCode
