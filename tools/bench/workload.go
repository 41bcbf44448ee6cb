//go:build bench && linux

package main

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strconv"

	"golang.org/x/crypto/sha3"
)

// workload is an algorithm at one size.
type workload struct {
	// name defaults to the algorithm.
	name, algorithm string
	ethash          bool
	epoch           int
	// stage selects the benchmark of a chain's stage, which is no proof of work.
	stage bool
	// multiplier is the algorithm's difficulty multiplier, if that is not 1.
	multiplier float64
	// usesMemory asks for a row under a GPU memory limit.
	usesMemory bool
	// scaffold marks a plugin as `adit plugin new` writes it, and only its sole back end, if any.
	scaffold bool
	only     string
	// gpuLaunch is the seconds of a launch on a GPU, where that is very long.
	gpuLaunch float64
	// inputs is how many are given to `adit hash` at once: about a second's worth, or 10,000.
	inputs int
}

var workloads = []workload{
	{algorithm: "scrypt", multiplier: 65536, usesMemory: true, inputs: 4000},
	{algorithm: "ethash", name: "ethash@0", ethash: true, usesMemory: true, inputs: 500},
	{algorithm: "ethash", name: "ethash@420", ethash: true, epoch: 420, usesMemory: true, inputs: 200},
	{algorithm: "pluck", multiplier: 65536, usesMemory: true, inputs: 1000},
	{algorithm: "haval256"},
	{algorithm: "haval256", name: "haval256-stage", stage: true},
	{algorithm: "sm3"},
	{algorithm: "sm3", name: "sm3-stage", stage: true},
	{algorithm: "x17", usesMemory: true},
	{algorithm: "hsr", usesMemory: true},
	{algorithm: "scrypt:2048", multiplier: 65536, usesMemory: true, inputs: 2000},
	{algorithm: "scrypt:16384", multiplier: 65536, usesMemory: true, inputs: 200},
	{algorithm: "scrypt:1048576", multiplier: 65536, usesMemory: true, gpuLaunch: 10, inputs: 4},
	{algorithm: "ethash", name: "ethash@600", ethash: true, epoch: 600, usesMemory: true, inputs: 200},
	{algorithm: "scaffold-go", scaffold: true},
	{algorithm: "scaffold-c", scaffold: true, only: cpu},
	{algorithm: "scaffold-cuda", scaffold: true, only: cuda},
}

// workloadsOn returns those that run on any of the back ends.
func workloadsOn(backends ...string) []workload {
	return slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool { return w.only != "" && !slices.Contains(backends, w.only) })
}

func (w workload) String() string { return cmp.Or(w.name, w.algorithm) }

// poolArgs returns the flags that make the built-in pool serve the workload.
func (w workload) poolArgs() []string {
	seed := make([]byte, 32)
	for range w.epoch {
		hash := sha3.NewLegacyKeccak256()
		hash.Write(seed)
		seed = hash.Sum(nil)
	}
	return []string{"-a", w.algorithm, "--seed", hex.EncodeToString(seed)}
}

// minerArgs leaves the epoch to the pool.
func (w workload) minerArgs(backend string) []string {
	w.epoch = 0
	return w.argsOn(backend)
}

// args returns the flags that select the workload.
func (w workload) args() []string {
	const epochLength = 30000
	args := []string{"-a", w.algorithm}
	if w.epoch > 0 {
		args = append(args, "--height", strconv.Itoa(w.epoch*epochLength))
	}
	if w.stage {
		args = append(args, "--param", "form=stage")
	}
	return args
}

// argsOn adds the flags for a back end. The processor gets one thread.
func (w workload) argsOn(backend string) []string {
	args := append(w.args(), "--backend", backend)
	if backend == cpu {
		args = append(args, "--threads", "1")
	}
	return args
}

// miningSeconds lengthens a time on a pool to more than two launches, without which there is no rate.
func (w workload) miningSeconds(backend string, asked float64) float64 {
	if backend == cpu {
		return asked
	}
	return max(asked, 2.5*w.gpuLaunch)
}

// difficulty returns the Stratum difficulty that one hash in so many meets.
func (w workload) difficulty(hashes float64) float64 {
	const hashesAtDifficultyOne = 0x1p48 / 0xffff
	return hashes / hashesAtDifficultyOne * cmp.Or(w.multiplier, 1)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
