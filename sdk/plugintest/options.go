package plugintest

import (
	"maps"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/plugintest/conformance"
)

// Option adjusts a run.
type Option func(*settings)

type settings struct {
	conformance.Options
	onlyAlgorithms, onlyBackends []string
	onlyRealGPUs                 bool
}

// allows reports whether a filter, which may be empty, lets the name through.
func allows(filter []string, name string) bool {
	return len(filter) == 0 || slices.Contains(filter, name)
}

// Param sets a parameter, as --param does.
func Param(name, value string) Option {
	return func(s *settings) { s.Params = withParam(s.Params, name, value) }
}

func withParam(params sdk.Params, name, value string) sdk.Params {
	extended := sdk.Params{}
	maps.Copy(extended, params)
	extended[name] = value
	return extended
}

// Setup sets the set-up of the ranges searched, in place of the known answer's.
func Setup(setup sdk.Setup) Option { return func(s *settings) { s.Setup = &setup } }

// Ranges sets the most nonces compared with the reference in one range: small on the CPU and on
// an emulated GPU, large on a real one. With 0, the size fits the reference's speed.
func Ranges(small, large uint64) Option {
	return func(s *settings) { s.SmallRange, s.LargeRange = small, large }
}

// Tuned checks the configuration that tuning picks, in place of the first one.
func Tuned() Option { return func(s *settings) { s.Tune = true } }

// Algorithms limits the run to these algorithms.
func Algorithms(names ...string) Option { return func(s *settings) { s.onlyAlgorithms = names } }

// Backends limits the run to these back ends.
func Backends(names ...string) Option { return func(s *settings) { s.onlyBackends = names } }

// RealGPUs limits the run to real GPUs, for a case that is too large for a processor.
func RealGPUs() Option { return func(s *settings) { s.onlyRealGPUs = true } }
