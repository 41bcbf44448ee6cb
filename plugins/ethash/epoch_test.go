package ethash

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/adit-miner/adit/sdk"
)

func atHeight(height uint64) sdk.Setup { return sdk.Setup{Height: height, HasHeight: true} }

func withSeed(rounds int, setup sdk.Setup) sdk.Setup {
	var seed [32]byte
	for range rounds {
		seed = keccak256(seed[:])
	}
	setup.Seed = seed[:]
	return setup
}

func TestEpochOf(t *testing.T) {
	for _, c := range []struct {
		name              string
		network           network
		setup             sdk.Setup
		number, seedIndex uint64
	}{
		{"nothing given", ethereum, sdk.Setup{}, 0, 0},
		{"last block of an epoch", ethereum, atHeight(29_999), 0, 0},
		{"first block of the next", ethereum, atHeight(30_000), 1, 1},
		{"seed under ethash", ethereum, withSeed(422, sdk.Setup{}), 422, 422},
		{"the same seed under etchash", classic, withSeed(422, sdk.Setup{}), 211, 422},
		{"a height does not halve it again", classic, withSeed(422, atHeight(12_660_000)), 211, 422},
		{"second half of a long epoch", classic, atHeight(12_690_000), 211, 422},
		{"before ECIP-1099", classic, atHeight(11_699_999), 389, 389},
		{"from ECIP-1099", classic, atHeight(11_700_000), 195, 390},
		{"Mordor before it", etchashNetwork(sdk.Params{networkParameter: "mordor"}), atHeight(2_519_999), 83, 83},
		{"Mordor from it", etchashNetwork(sdk.Params{networkParameter: "mordor"}), withSeed(84, sdk.Setup{}), 42, 84},
		{"the parent's height at a boundary", ethereum, withSeed(7, atHeight(209_999)), 7, 7},
		{"last supported epoch", classic, withSeed(2*lastEpoch, sdk.Setup{}), lastEpoch, 2 * lastEpoch},
	} {
		got, err := c.network.epochOf(c.setup)
		if want := (epoch{number: c.number, seedIndex: c.seedIndex}); got != want || err != nil {
			t.Errorf("%s: %#v, %v; want %#v", c.name, got, err, want)
		}
	}
}

var refusedSetups = []struct {
	network network
	setup   sdk.Setup
	says    string
}{
	{ethereum, sdk.Setup{Seed: knownAnswer.Data}, "unknown seed"},
	{ethereum, withSeed(lastEpoch+1, sdk.Setup{}), "unknown seed"},
	{ethereum, sdk.Setup{Seed: make([]byte, 31)}, "32 bytes"},
	{ethereum, atHeight((lastEpoch + 1) * blocksPerSeed), "past epoch"},
	{classic, atHeight(math.MaxUint64), "past epoch"},
	{ethereum, withSeed(1, atHeight(892_558_107*blocksPerSeed)), "past epoch"},
	{classic, withSeed(421, sdk.Setup{}), "ethash pool"},
}

func TestEpochOfRefuses(t *testing.T) {
	for _, c := range refusedSetups {
		if _, err := c.network.epochOf(c.setup); !errors.Is(err, sdk.ErrInvalid) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%+v gave %v, want a refusal with %q", c.setup, err, c.says)
		}
	}
}

func TestSizesCross31And32Bits(t *testing.T) {
	for number, want := range map[uint64]uint64{128: 2_147_483_264, 129: 2_155_872_128, 384: 4_294_962_304, 385: 4_303_349_632} {
		if got := ethereum.epochAt(number).datasetBytes(); got != want {
			t.Errorf("epoch %d has %d bytes, want %d", number, got, want)
		}
	}
}

func TestUpcoming(t *testing.T) {
	for _, c := range []struct {
		name      string
		network   network
		setup     sdk.Setup
		seedIndex uint64
		near      bool
	}{
		{"early in an epoch", ethereum, atHeight(30_000), 2, false},
		{"late in it", ethereum, atHeight(59_000), 2, true},
		{"no height", ethereum, withSeed(1, sdk.Setup{}), 2, true},
		{"a height of another epoch", ethereum, withSeed(5, atHeight(3)), 6, true},
		{"into ECIP-1099", classic, atHeight(11_699_999), 390, true},
		{"the middle of a long epoch", classic, atHeight(11_729_999), 392, false},
		{"the end of it", classic, atHeight(11_759_999), 392, true},
		{"the last epoch", ethereum, withSeed(lastEpoch, sdk.Setup{}), lastEpoch + 1, false},
	} {
		next, near := c.network.upcoming(must(c.network.epochOf(c.setup)), c.setup)
		if next != c.network.epochAt(c.seedIndex) || near != c.near {
			t.Errorf("%s: %#v, near %t; want seed %d, near %t", c.name, next, near, c.seedIndex, c.near)
		}
	}
}
