package ethash

import (
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/adit-miner/adit/sdk"
)

func TestVerifierLooksAheadAndKeepsFewCaches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := &verifier{network: ethashNetwork}
		use := func(n uint8, want ...uint64) {
			t.Helper()
			must(v.reference(t.Context(), testEnv(), TinySetup(n)))
			synctest.Wait()
			var got []uint64
			for _, held := range v.held {
				got = append(got, held.epoch.number)
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("after using epoch %d it holds %v, want %v", n, got, want)
			}
		}
		use(0, 0)
		time.Sleep(lookAheadDelay)
		use(0, 0, 1)
		use(1, 0, 1)
		time.Sleep(lookAheadDelay)
		use(1, 1, 2)
		use(1, 1, 2)
		use(7, 1, 7)
	})
}

func TestVerifierServesMoreEpochsAtOnceThanItKeeps(t *testing.T) {
	v := &verifier{network: ethashNetwork}
	input := sdk.Ethash.Input(knownAnswer.Data, 1)
	var calls sync.WaitGroup
	for n := range uint8(3 * verifierCaches) {
		calls.Go(func() {
			got := must(must(v.reference(t.Context(), testEnv(), TinySetup(n)))(input))
			if !got.Equal(hashimoto(knownAnswer.Data, 1, tinyEpoch(n).datasetRows(), tinyCache(n).datasetRow)) {
				t.Errorf("epoch %d was hashed with another's cache", n)
			}
		})
	}
	calls.Wait()
}

func TestVerifierBuildsNothingForARefusedSetup(t *testing.T) {
	for _, c := range refusedSetups {
		v := &verifier{network: func(sdk.Params) network { return c.network }}
		if _, err := v.reference(t.Context(), testEnv(), c.setup); !errors.Is(err, sdk.ErrInvalid) || v.fetching != nil || v.held != nil {
			t.Errorf("%+v gave %v", c.setup, err)
		}
	}
}
