// Package cpu makes the back end that searches on the processor, where all threads are one device.
package cpu

import (
	"cmp"
	"context"
	"math"
	"runtime"

	"github.com/klauspost/cpuid/v2"

	"github.com/adit-miner/adit/sdk"
)

// DeviceID names the processor.
const DeviceID = "cpu"

// Level is an instruction set.
type Level string

// The instruction sets, fastest first. AVX512 stands for its F, VL, BW and DQ parts.
const (
	AVX512   Level = "avx512"
	AVX2     Level = "avx2"
	Portable Level = "portable"
)

// LevelParameter is the parameter with which an operator or a test picks the Level.
const LevelParameter = "simd"

// Levels returns the instruction sets that this processor and this build have, fastest first.
func Levels() []Level {
	var levels []Level
	if hasAssembly && cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512VL, cpuid.AVX512BW, cpuid.AVX512DQ) {
		levels = append(levels, AVX512)
	}
	if hasAssembly && cpuid.CPU.Supports(cpuid.AVX2) {
		levels = append(levels, AVX2)
	}
	return append(levels, Portable)
}

// Request says how a searcher is to use the processor.
type Request struct {
	Level Level
	// Threads is at least 1, and is the searcher's number of lanes.
	Threads int
	// Nonces is the size of the whole job. It is the greatest uint64 if that is unknown.
	Nonces    uint64
	Algorithm sdk.Algorithm
}

// OpenFunc opens a searcher on the processor.
type OpenFunc func(ctx context.Context, env sdk.Env, request Request) (sdk.Searcher, error)

// Custom makes a back end of a searcher whose threads share state, such as a dataset. Others
// need only [Vector] or [Reference].
func Custom(open OpenFunc) sdk.Backend { return backend{open: open} }

type backend struct {
	open       OpenFunc
	parameters []sdk.Parameter
}

// allThreads is read before Open raises GOMAXPROCS. It respects affinity and a container's quota.
var allThreads = runtime.GOMAXPROCS(0)

func (backend) Name() string { return sdk.CPU }

func (b backend) Parameters() []sdk.Parameter {
	return append([]sdk.Parameter{{
		Name:    LevelParameter,
		Summary: "CPU instruction set: avx512, avx2 or portable",
		Parse:   sdk.OneOf(string(AVX512), string(AVX2), string(Portable)),
	}}, b.parameters...)
}

func (backend) Devices() ([]sdk.Device, error) {
	return []sdk.Device{{
		ID:     DeviceID,
		Name:   cmp.Or(cpuid.CPU.BrandName, runtime.GOARCH+" processor"),
		Kind:   sdk.Processor,
		Vendor: cpuid.CPU.VendorString,
		Units:  allThreads,
		Driver: string(Levels()[0]),
	}}, nil
}

func (b backend) Open(ctx context.Context, env sdk.Env, request sdk.OpenRequest) (sdk.Searcher, error) {
	for _, level := range Levels() {
		if wanted, given := env.Params[LevelParameter]; given && wanted != string(level) {
			continue
		}
		threads, nonces := cmp.Or(request.Threads, allThreads), cmp.Or(request.Nonces, math.MaxUint64)
		// With every scheduler slot hashing, a new job would wait tens of milliseconds for one.
		runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), threads+1))
		return b.open(ctx, env, Request{Level: level, Threads: threads, Nonces: nonces, Algorithm: request.Algorithm})
	}
	return nil, sdk.Invalidf("this processor or build has no %s", env.Params[LevelParameter])
}
