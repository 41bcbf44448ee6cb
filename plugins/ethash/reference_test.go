package ethash

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math/big"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
)

// block is a proof of work, laid out as in the files of known answers.
type block struct {
	Name       string `json:"name"`
	Height     uint64 `json:"height"`
	Epoch      uint64 `json:"epoch"`
	HeaderHash string `json:"header_hash"`
	Nonce      string `json:"nonce"`
	Mix        string `json:"mix"`
	Hash       string `json:"hash"`
	Difficulty string `json:"difficulty"`
}

func (b block) setup() sdk.Setup { return atHeight(b.Height) }

func (b block) output() sdk.Output {
	return sdk.Output{Digest: sdk.Digest(sdk.MustHex(b.Hash)), Extra: sdk.MustHex(b.Mix)}
}

func testEnv() sdk.Env {
	return sdk.Env{Log: hclog.NewNullLogger(), Progress: func(string, uint64, uint64) {}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func checkBlock(t *testing.T, v *verifier, b block) {
	t.Helper()
	hash := must(v.reference(t.Context(), testEnv(), b.setup()))
	got := must(hash(sdk.MustHex(b.HeaderHash + b.Nonce)))
	if !got.Equal(b.output()) {
		t.Errorf("%s: digest %s and mix %x, want %s and %s", b.Name, got.Digest, got.Extra, b.Hash, b.Mix)
	}
	if difficulty, known := new(big.Int).SetString(b.Difficulty, 10); known {
		if !sdk.TargetOneIn(difficulty.Uint64()).MetBy(got.Digest, sdk.BigEndian) {
			t.Errorf("%s does not meet its difficulty", b.Name)
		}
	}
}

// The digests are from chfast/ethash, given the tiny sizes.
func TestReferenceOnTinyEpochs(t *testing.T) {
	v := &verifier{network: ethashNetwork}
	for n, want := range []string{
		knownAnswer.Digest.String(),
		"5f366afb611eff28bb5339a1a829719a30d3e7761ac221c32eff262a78d35dff",
	} {
		hash := must(v.reference(t.Context(), testEnv(), TinySetup(uint8(n))))
		if got := must(hash(sdk.Ethash.Input(knownAnswer.Data, knownAnswer.Nonce))); got.Digest.String() != want {
			t.Errorf("tiny epoch %d: digest %s, want %s", n, got.Digest, want)
		}
		if _, err := hash(knownAnswer.Data); !errors.Is(err, sdk.ErrInvalid) {
			t.Errorf("an input without a nonce gave %v", err)
		}
	}
}

type epochFacts struct {
	Epoch       uint64 `json:"epoch"`
	FirstHeight uint64 `json:"first_height"`
	Seed        string `json:"seed"`
	CacheSize   uint64 `json:"cache_size"`
	DatasetSize uint64 `json:"dataset_size"`
	CacheSHA256 string `json:"cache_sha256"`
	Items       []struct {
		Index uint32 `json:"index"`
		Data  string `json:"data"`
	} `json:"items"`
}

func TestVectors(t *testing.T) {
	dir := os.Getenv("ADIT_VECTORS")
	if dir == "" {
		t.Skip("set ADIT_VECTORS to the folder of known answers")
	}
	for name, choice := range map[string]networkChoice{"ethash": ethashNetwork, "etchash": etchashNetwork} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var file struct {
				Vectors []block      `json:"vectors"`
				Epochs  []epochFacts `json:"epochs"`
			}
			if err := json.Unmarshal(must(os.ReadFile(filepath.Join(dir, name+".json"))), &file); err != nil {
				t.Fatal(err)
			}
			// Epoch by epoch, so that no cache is built twice.
			v, network := &verifier{network: choice}, choice(nil)
			blocks := map[epoch][]block{}
			for _, b := range file.Vectors {
				e := must(network.epochOf(b.setup()))
				if blocks[e] = append(blocks[e], b); e.number != b.Epoch {
					t.Errorf("%s is in %s, want %d", b.Name, e, b.Epoch)
				}
			}
			for _, facts := range file.Epochs {
				e := checkEpoch(t, v, facts)
				for _, b := range blocks[e] {
					checkBlock(t, v, b)
				}
				delete(blocks, e)
			}
			if len(blocks) > 0 || len(file.Vectors) == 0 {
				t.Errorf("of %d vectors, those of %d epochs were not run", len(file.Vectors), len(blocks))
			}
		})
	}
}

func checkEpoch(t *testing.T, v *verifier, want epochFacts) epoch {
	t.Helper()
	e := must(v.network(nil).epochOf(atHeight(want.FirstHeight)))
	if bySeed := must(v.network(nil).epochOf(sdk.Setup{Seed: sdk.MustHex(want.Seed)})); bySeed != e || e.number != want.Epoch {
		t.Errorf("epoch %d is %#v by height and %#v by seed", want.Epoch, e, bySeed)
	}
	if e.cacheBytes() != want.CacheSize || e.datasetBytes() != want.DatasetSize {
		t.Errorf("%s has sizes %d and %d, want %d and %d", e, e.cacheBytes(), e.datasetBytes(), want.CacheSize, want.DatasetSize)
	}
	if want.CacheSHA256 == "" {
		return e
	}
	c := must(v.await(t.Context(), testEnv(), e)).cache
	if sum := sha256.Sum256(c); hex.EncodeToString(sum[:]) != want.CacheSHA256 {
		t.Errorf("the cache of %s has SHA-256 %x, want %s", e, sum, want.CacheSHA256)
	}
	for _, item := range want.Items {
		got := make([]byte, itemBytes)
		if c.datasetItems(got, item.Index); hex.EncodeToString(got) != item.Data {
			t.Errorf("item %d of %s is %x, want %s", item.Index, e, got, item.Data)
		}
	}
	return e
}
