package header_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/sdk"
)

// wholeTreeRoot is the merkle root by its definition.
func wholeTreeRoot(level []header.Hash) header.Hash {
	for len(level) > 1 {
		if len(level)%2 == 1 {
			level = append(level, level[len(level)-1])
		}
		var above []header.Hash
		for i := 0; i < len(level); i += 2 {
			above = append(above, header.SHA256d(append(level[i][:], level[i+1][:]...)))
		}
		level = above
	}
	return level[0]
}

func TestBranchLeadsToTheRootOfTheWholeTree(t *testing.T) {
	coinbase := []byte("<extranonce>")
	for hash, leaf := range map[sdk.CoinbaseHash]header.Hash{sdk.SHA256d: header.SHA256d(coinbase), sdk.SHA256: sha256.Sum256(coinbase)} {
		leaves := []header.Hash{leaf}
		for count := range 40 {
			template := header.Template{CoinbasePrefix: []byte("<"), CoinbaseSuffix: []byte(">"), Branch: header.MerkleBranch(leaves[1:])}
			want := wholeTreeRoot(leaves)
			if got := template.Header(hash, []byte("extranonce"))[36:68]; !bytes.Equal(got, want[:]) {
				t.Errorf("%s with %d transactions: got %x, want %x", hash, count, got, want)
			}
			leaves = append(leaves, header.Hash{byte(count)})
		}
	}
}

func TestNotifySurvivesTheWire(t *testing.T) {
	for _, id := range []any{"a1", json.Number("18446744073709551617")} {
		want := header.Notify{
			ID: id, Clean: true, Version: 1, Time: 2, Bits: 3, Previous: header.Hash{1, 2, 3, 4, 5},
			CoinbasePrefix: []byte{6}, CoinbaseSuffix: []byte{7}, Branch: []header.Hash{{8}, {9}},
		}
		params, err := json.Marshal(want.Params())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := header.ParseNotify(params); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}
