//go:build !purego

package scrypt

import "github.com/adit-miner/adit/sdk/cpu"

var vectorCodes = map[cpu.Level]vectorCode{
	cpu.AVX2:   {lanes: 8, sha256Block: sha256BlockAVX2, fill: loop{fillSoloAVX2, fillRingAVX2}, mix: loop{mixSoloAVX2, mixRingAVX2}},
	cpu.AVX512: {lanes: 16, sha256Block: sha256BlockAVX512, fill: loop{fillSoloAVX512, fillRingAVX512}, mix: loop{mixSoloAVX512, mixRingAVX512}},
}
