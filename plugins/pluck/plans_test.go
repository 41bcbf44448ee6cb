package pluck

import (
	"strings"
	"testing"

	"github.com/adit-miner/adit/plugins/pluck/internal/layout"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/gputest"
)

func TestPlansFitEveryCard(t *testing.T) {
	for _, card := range gputest.Cards {
		for _, params := range []sdk.Params{
			{},
			{"memory-limit": "3"},
			{"memory-limit": "24"},
			{"memory-limit": "96"},
			{"buffer-limit": "1"},
			{"group-size": "4"},
			{"group-size": "4", "groups-per-unit": "1"},
			{"group-size": "256", "groups-per-unit": "4096"},
		} {
			plans, err := card.Plans(t, kernel, params)
			if err != nil {
				t.Errorf("%s with %v: %v", card.Model, params, err)
			}
			for _, plan := range plans {
				hashes, nearEnd, split := plan.GroupSize/teamSize, int(plan.Args[0]), int(plan.Args[1])
				if plan.MaxBatch != uint64(plan.Groups*hashes) || split%1024 != 0 {
					t.Errorf("%s with %v: the kernel cannot run %s", card.Model, params, plan)
				}
				if nearEnd < 32 || nearEnd > split || nearEnd%32 != 0 || plan.SharedBytes < hashes*(nearOffset+nearEnd) ||
					plan.ScratchBytes < uint64(plan.Groups*hashes*layout.MemorySize) {
					t.Errorf("%s with %v: %s overruns its memory", card.Model, params, plan)
				}
			}
		}
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for cause, params := range map[string]sdk.Params{
		"2097152 bytes are needed and 1507328 are free":       {"memory-limit": "2"},
		"2097152 bytes are needed and a buffer holds 1048576": {"buffer-limit": "1", "group-size": "64"},
		"multiple of 4": {"group-size": "6"},
	} {
		if _, err := gputest.H100.Plans(t, kernel, params); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%v gives %v, want %q", params, err, cause)
		}
	}
}
