package source_test

import (
	"math"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

func TestDifficultyTarget(t *testing.T) {
	for _, test := range []struct {
		difficulty, multiplier float64
		want                   string
	}{
		{1, 1, "00000000ffff"},
		{1, 65536, "0000ffff"},
		{0.5, 1, "00000001fffe"},
		{7, 1, "0000000024922492492492492492492492492492492492492492492492492492"},
		{1e-9, 65536, strings.Repeat("f", 64)},
		{math.SmallestNonzeroFloat64, 1, strings.Repeat("f", 64)},
	} {
		got, err := source.DifficultyTarget(test.difficulty, test.multiplier)
		if want := test.want + strings.Repeat("0", 64-len(test.want)); err != nil || got.String() != want {
			t.Errorf("difficulty %v times %v: got %v, %v; want %s", test.difficulty, test.multiplier, got, err, want)
		}
	}
}

func TestAbsurdDifficultiesAreRefused(t *testing.T) {
	for _, absurd := range []float64{0, -1, math.NaN(), math.Inf(1), 1e300} {
		if target, err := source.DifficultyTarget(absurd, 1); err == nil {
			t.Errorf("difficulty %v gives %v", absurd, target)
		}
	}
}

// The digest and its difficulty are those of a share that foundation-stratum accepted.
func TestDifficultyOfAShare(t *testing.T) {
	digest := sdk.Digest(sdk.MustHex("84e88f58ab2f4a59c9e3ab648a65075e2c61aa3f2d9cdf76082794ab21cea901"))
	if got := source.Difficulty(sdk.LittleEndian.Value(digest), 65536); math.Abs(got-0.00234846) > 1e-8 {
		t.Errorf("got %v", got)
	}
}
