package sdk_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/adit-miner/adit/sdk"
)

func TestTargetComparesAll256Bits(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for range 200 {
		var digest sdk.Digest
		_, _ = random.Read(digest[:])
		reversed := digest
		slices.Reverse(reversed[:])
		value := new(big.Int).SetBytes(digest[:])
		exact, below := sdk.TargetFromInt(value), sdk.TargetFromInt(value.Sub(value, big.NewInt(1)))
		if !exact.MetBy(digest, sdk.BigEndian) || !exact.MetBy(reversed, sdk.LittleEndian) {
			t.Fatalf("%s does not meet itself", digest)
		}
		if below.MetBy(digest, sdk.BigEndian) || below.MetBy(reversed, sdk.LittleEndian) {
			t.Fatalf("%s meets %s", digest, below)
		}
	}
}

func TestTargetOneIn(t *testing.T) {
	for _, hashes := range []uint64{1, 16, 1 << 40} {
		if got := sdk.TargetOneIn(hashes).HashesPerSolution(); got != float64(hashes) {
			t.Errorf("one in %d takes %v hashes", hashes, got)
		}
	}
}
