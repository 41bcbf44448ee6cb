package stages_test

import (
	"testing"

	"github.com/adit-miner/adit/sdk/chain/chaintest"
	"github.com/adit-miner/adit/sdk/chain/stages"
	"github.com/adit-miner/adit/sdk/chain/stages/fugue"
	"github.com/adit-miner/adit/sdk/chain/stages/hamsi"
	"github.com/adit-miner/adit/sdk/chain/stages/sha512"
	"github.com/adit-miner/adit/sdk/chain/stages/shabal"
	"github.com/adit-miner/adit/sdk/chain/stages/whirlpool"
)

var all = stages.X11.Then(hamsi.Stage, fugue.Stage, shabal.Stage, whirlpool.Stage, sha512.Stage)

func TestRoutines(t *testing.T) { chaintest.Routines(t, all) }

func BenchmarkStages(b *testing.B) { chaintest.Benchmark(b, all) }
