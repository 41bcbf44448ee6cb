package chain

import (
	"context"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu"
)

const (
	formParameter = "form"
	searchForm    = "search"
	stageForm     = "stage"

	// repeats makes filling the buffer and picking the winners about 1% of a light stage's time.
	repeats = 64
)

// fill takes the last 64 bytes of the header, which end in the nonce, as they are.
var fill = Head{
	Name:   "fill_values",
	Hash:   func(header []byte) Value { return Value(header[sdk.HeaderSize-ValueSize:]) },
	Source: gpu.Source{Files: files, Main: "kernels/fill.cl"},
}

// Alone returns the chain of one stage, whose input is the last 64 bytes of the header.
func Alone(stage Stage) Chain { return New(fill, stage) }

// WithStageForm gives an algorithm the parameter form=stage, with which a benchmark times its hash
// as a stage. A nonce then stands for a chain that repeats the stage, so that the work is checked
// like any other. The reference also takes a single value, which it passes through the stage once.
func WithStageForm(algorithm sdk.Algorithm, stage Stage) sdk.Algorithm {
	repeated := New(fill, slices.Repeat([]Stage{stage}, repeats)...)
	hash := func(input []byte) (sdk.Output, error) {
		switch len(input) {
		case ValueSize:
			value := stage.Hash(input)
			return sdk.Output{Digest: sdk.Digest(value[:])}, nil
		case sdk.HeaderSize:
			return repeated.hash(input)
		}
		return sdk.Output{}, sdk.Invalidf("a stage hashes a value of %d bytes, not %d", ValueSize, len(input))
	}

	both := algorithm
	both.Parameters = append(slices.Clip(algorithm.Parameters), sdk.Parameter{
		Name:    formParameter,
		Summary: "search, or stage to time the hash in place on 64-byte values, as a chain runs it",
		Default: searchForm,
		Parse:   sdk.OneOf(searchForm, stageForm),
	})
	both.BenchmarkWeight = func(params sdk.Params) uint32 {
		if isStageForm(params) {
			return repeats
		}
		return 0
	}
	both.Reference = func(ctx context.Context, env sdk.Env, setup sdk.Setup) (sdk.HashFunc, error) {
		if isStageForm(env.Params) {
			return hash, nil
		}
		return algorithm.Reference(ctx, env, setup)
	}
	both.Backends = slices.Clone(algorithm.Backends)
	for _, backend := range repeated.backends() {
		if i := slices.IndexFunc(both.Backends, func(b sdk.Backend) bool { return b.Name() == backend.Name() }); i >= 0 {
			both.Backends[i] = formBackend{Backend: both.Backends[i], stage: backend}
		}
	}
	return both
}

func isStageForm(params sdk.Params) bool { return params[formParameter] == stageForm }

// formBackend is the algorithm's own back end, unless the stage form is asked for.
type formBackend struct {
	sdk.Backend
	stage sdk.Backend
}

func (b formBackend) Open(ctx context.Context, env sdk.Env, request sdk.OpenRequest) (sdk.Searcher, error) {
	if isStageForm(env.Params) {
		return b.stage.Open(ctx, env, request)
	}
	return b.Backend.Open(ctx, env, request)
}
