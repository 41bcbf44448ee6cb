package haval256

import (
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu/cputest"
)

func TestSieves(t *testing.T) { cputest.Sieves(t, cpuKernels, sdk.LittleEndian) }
