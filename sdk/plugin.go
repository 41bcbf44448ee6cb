package sdk

import (
	"context"

	"github.com/hashicorp/go-hclog"
)

// Plugin is a set of algorithms that ship together.
type Plugin struct {
	// Name is the NAME in the file name adit-plugin-NAME.
	Name string
	// Version is the plugin's own, and unrelated to the host's.
	Version    string
	Algorithms []Algorithm
}

// Algorithm is one proof of work.
type Algorithm struct {
	Info
	// Reference checks every solution before it is submitted, so it should be the plainest
	// code that is right.
	Reference Reference
	Backends  []Backend
	// BenchmarkWeight is for parameters that select a benchmark which is no proof of work. For
	// those it returns the number of hashes that one nonce stands for, otherwise 0. It may be nil.
	BenchmarkWeight func(Params) uint32
}

// Info is all that the host knows of an algorithm.
type Info struct {
	// Names are in lower case. The first is shown; the others are aliases.
	Names   []string
	Summary string
	Family  Family
	// DigestOrder defaults to the family's.
	DigestOrder ByteOrder
	// DifficultyMultiplier scales a Stratum difficulty-1 target. It defaults to 1.
	DifficultyMultiplier float64
	// CoinbaseHash defaults to SHA256d.
	CoinbaseHash CoinbaseHash
	// Parameters are the algorithm's own. The SDK adds those of its back ends.
	Parameters  []Parameter
	KnownAnswer KnownAnswer
	// BackendNames is filled in by the SDK.
	BackendNames []string
}

// Name returns the name under which the algorithm is shown.
func (i Info) Name() string { return i.Names[0] }

// CoinbaseHash names the hash that turns a Stratum coinbase into the first merkle leaf.
type CoinbaseHash string

// The coinbase hashes.
const (
	SHA256d CoinbaseHash = "sha256d"
	SHA256  CoinbaseHash = "sha256"
)

// KnownAnswer is a digest from another implementation, under the default parameters.
// The reference and the device must both reproduce it before the device gets work.
type KnownAnswer struct {
	Setup  Setup
	Data   []byte
	Nonce  uint64
	Digest Digest
}

// Env is what a plugin is told of its surroundings.
type Env struct {
	// Params holds every parameter that the operator set or that has a default.
	Params Params
	// CacheDir is a folder for files that can be made again, shared by the plugin's processes
	// on a rig. It may be empty or unwritable.
	CacheDir string
	Log      hclog.Logger
	// Progress shows the operator a slow step, and tells the watchdog that the device is alive.
	// The step is over when done reaches total. Calls are cheap, and safe from any goroutine.
	Progress func(step string, done, total uint64)
}

// HashFunc hashes the bytes that [Family.Input] lays out. It must be safe for concurrent use.
type HashFunc func(input []byte) (Output, error)

// Reference returns the reference hash for some parameters and a set-up. It is called for each
// request, so an algorithm with a slow set-up keeps what it has built.
type Reference func(ctx context.Context, env Env, setup Setup) (HashFunc, error)

// Plain makes a Reference of a hash function that needs neither parameters nor a set-up.
func Plain(hash func(input []byte) [32]byte) Reference {
	return func(context.Context, Env, Setup) (HashFunc, error) {
		return func(input []byte) (Output, error) { return Output{Digest: hash(input)}, nil }, nil
	}
}
