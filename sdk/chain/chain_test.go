package chain_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/cpuid/v2"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/chaintest"
	"github.com/adit-miner/adit/sdk/chain/stages/shabal"
	"github.com/adit-miner/adit/sdk/cpu"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/plugintest"
)

// The headers are from the tests of spesmilo/electrumx and trezor/blockbook.
func TestExampleFindsDashBlocks(t *testing.T) {
	plugintest.Answers(t, plugin(), []plugintest.Vector{{
		Name: "844898",
		Input: "00000020c4dc3d8f2524341e45e63894205c47bc5fcea0fccd8bf6b328000000000000007cf6c54f" +
			"8a9229c8253fc4194271c6a741d5f2ebd15c72ee8787b622552f405d7391bd5a23733f19912625de",
		Hash: "4310a5aa66d10265fda70a6f5fecb1c5663ac28d6ddb52591a00000000000000",
	}, {
		Name: "1028159",
		Input: "0800002082c8c074ab8d83ef7a7d1a5b03b811c86582cb0362010bae34000000000000000b058b3a" +
			"bd99c10445f1cfad9928c1c5d32e500125eeafbe2791bc5923fdde341025765c63924119b35cf199",
		Hash: "b652661d4cc8a262f9561a313b8cb15fcb4f69e6f88e908b3e00000000000000",
	}})
}

func TestExampleStages(t *testing.T) { chaintest.Vectors(t, x11, "x11.json") }

func TestGuideShowsTheExample(t *testing.T) {
	example, err := os.ReadFile("example_test.go")
	if err != nil {
		t.Fatal(err)
	}
	guide, err := os.ReadFile("../../docs/chains.md")
	if err != nil {
		t.Fatal(err)
	}
	code := strings.NewReplacer("package chain_test", "package main", "func Example", "func main").Replace(string(example))
	if !strings.Contains(string(guide), code) {
		t.Errorf("docs/chains.md does not show:\n%s", code)
	}
}

// A small buffer makes for many batches, and groups that are no multiple of a tile for ragged ones.
func TestPipelineWithinLimits(t *testing.T) {
	algorithm := chain.Alone(shabal.Stage).Algorithm(sdk.Info{Names: []string{"short"}})
	header := bytes.Repeat([]byte{0x5a}, sdk.HeaderSize)
	value := shabal.Stage.Hash(header[sdk.HeaderSize-chain.ValueSize:])
	algorithm.KnownAnswer = sdk.KnownAnswer{Data: header, Nonce: 0x5a5a5a5a, Digest: sdk.Digest(value[:])}
	plugintest.Run(t, sdk.Plugin{Name: "short", Algorithms: []sdk.Algorithm{algorithm}},
		plugintest.Backends(sdk.CUDA, sdk.OpenCL),
		plugintest.Param(gpu.BufferLimitParameter, "1"), plugintest.Param(gpu.GroupSizeParameter, "48"))
}

func TestThenLeavesTheChainAlone(t *testing.T) {
	start := x11.Then(chain.Stage{Name: "a"})
	first, second := start.Then(chain.Stage{Name: "b"}), start.Then(chain.Stage{Name: "c"})
	if got := first.Stages()[12].Name + second.Stages()[12].Name; got != "bc" || len(start.Stages()) != 12 {
		t.Errorf("the chains end in %q, and their common start has %d stages", got, len(start.Stages()))
	}
}

func TestStagePicksTheFirstRoutineThatRuns(t *testing.T) {
	stage := chain.Stage{Routines: []chain.Routine{
		// No processor has both Arm's extensions and Intel's.
		{Name: "exotic", Level: cpu.Portable, Needs: []cpuid.FeatureID{cpuid.SVE, cpuid.AVX2}},
		{Name: "first", Level: cpu.AVX2},
		{Name: "second", Level: cpu.AVX2},
	}}
	want := map[cpu.Level]string{cpu.AVX512: "first", cpu.AVX2: "first", cpu.Portable: "reference"}
	for _, level := range cpu.Levels() {
		if got := stage.Routine(level).Name; got != want[level] {
			t.Errorf("at %s the stage runs %q, not %q", level, got, want[level])
		}
	}
}

func hashWith(t *testing.T, algorithm sdk.Algorithm, params sdk.Params, input []byte) (sdk.Output, error) {
	t.Helper()
	hash, err := algorithm.Reference(t.Context(), sdk.Env{Params: params}, sdk.Setup{})
	if err != nil {
		t.Fatal(err)
	}
	return hash(input)
}

func TestReferenceRefusesOtherLengths(t *testing.T) {
	algorithm := chain.WithStageForm(plugin().Algorithms[0], shabal.Stage)
	for form, want := range map[string]string{"search": "header of 80 bytes", "stage": "value of 64 bytes"} {
		for _, length := range []int{0, 63, 79, 81, 1000} {
			_, err := hashWith(t, algorithm, sdk.Params{"form": form}, make([]byte, length))
			if !errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("form %s, %d bytes: got the error %v", form, length, err)
			}
		}
	}
}

func TestStageFormWeighsWhatItHashes(t *testing.T) {
	var calls uint32
	counting := chain.Stage{Hash: func(value []byte) chain.Value {
		calls++
		return chain.Value(value)
	}}
	algorithm := chain.WithStageForm(plugin().Algorithms[0], counting)
	for _, params := range []sdk.Params{{"form": "search"}, {"form": "stage"}} {
		if _, err := hashWith(t, algorithm, params, make([]byte, sdk.HeaderSize)); err != nil {
			t.Fatal(err)
		}
		if weight := algorithm.BenchmarkWeight(params); weight != calls {
			t.Errorf("%v: a nonce is %d passes through the stage, and weighs %d", params, calls, weight)
		}
	}
	if calls == 0 {
		t.Error("the stage form does not use the stage")
	}
}
