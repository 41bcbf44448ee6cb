package verify

import (
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/dispatch"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
)

func TestAllowanceFollowsWhatIsClearedAndAPluginThatIgnoresItFillsTheChecker(t *testing.T) {
	c := NewChecker(Config{Reference: &Reference{}, Tally: &state.Tally{}, Log: hclog.NewNullLogger()})
	void := make(chan struct{})
	piece := &dispatch.Piece{Count: capacity, Job: &dispatch.Job{Void: void, Tally: &state.Tally{}}}
	for nonce := range uint64(capacity) {
		if limit, reached := c.Allowance(); limit != window || reached != (nonce >= window) || c.Full() {
			t.Fatalf("with %d solutions waiting the limit is %d, reached %v, full %v", nonce, limit, reached, c.Full())
		}
		c.Add(piece, []sdk.Solution{{Nonce: nonce}})
	}
	if !c.Full() {
		t.Error("the checker has no bound")
	}

	close(void)
	c.Close()
	c.Run(t.Context())
	<-c.Room()
	if limit, reached := c.Allowance(); limit != capacity+window || reached || c.Full() {
		t.Errorf("with all of them stale the limit is %d, reached %v, full %v", limit, reached, c.Full())
	}
}
