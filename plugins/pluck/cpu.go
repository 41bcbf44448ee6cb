package pluck

import (
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

func cpuBackend() sdk.Backend { return cpu.Reference() }
