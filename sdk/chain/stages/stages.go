// Package stages holds the library of stages, a package for each, so that a plugin carries only
// those that it imports.
package stages

import (
	"github.com/adit-miner/adit/sdk/chain"
	"github.com/adit-miner/adit/sdk/chain/stages/blake"
	"github.com/adit-miner/adit/sdk/chain/stages/bmw"
	"github.com/adit-miner/adit/sdk/chain/stages/cubehash"
	"github.com/adit-miner/adit/sdk/chain/stages/echo"
	"github.com/adit-miner/adit/sdk/chain/stages/groestl"
	"github.com/adit-miner/adit/sdk/chain/stages/jh"
	"github.com/adit-miner/adit/sdk/chain/stages/keccak"
	"github.com/adit-miner/adit/sdk/chain/stages/luffa"
	"github.com/adit-miner/adit/sdk/chain/stages/shavite"
	"github.com/adit-miner/adit/sdk/chain/stages/simd"
	"github.com/adit-miner/adit/sdk/chain/stages/skein"
)

// X11 is Dash's chain, with which many longer ones begin.
var X11 = chain.New(blake.Head, bmw.Stage, groestl.Stage, skein.Stage, jh.Stage, keccak.Stage,
	luffa.Stage, cubehash.Stage, shavite.Stage, simd.Stage, echo.Stage)
