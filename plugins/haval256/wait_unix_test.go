//go:build unix

package haval256

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	"github.com/adit-miner/adit/sdk/plugintest/conformance"
)

func processorTime(t *testing.T) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		t.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// Left to themselves, NVIDIA's drivers spin while they wait for a kernel.
func TestWaitingForAGPUTakesNoCore(t *testing.T) {
	plugin, err := client.InProcess(t.Context(), Plugin(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Close()
	for _, backend := range []string{sdk.CUDA, sdk.OpenCL} {
		t.Run(backend, func(t *testing.T) {
			selection := client.Selection{Algorithm: "haval256", Backend: backend}
			inventory, err := plugin.Devices(t.Context(), selection)
			if err != nil {
				t.Fatal(err)
			}
			card := slices.IndexFunc(inventory.Devices, conformance.IsRealGPU)
			if card < 0 {
				t.Skip("needs a GPU")
			}
			stream, err := plugin.Mine(t.Context(), client.MineOptions{Selection: selection, DeviceID: inventory.Devices[card].ID, SkipTuning: true})
			if err != nil {
				t.Fatal(err)
			}
			defer stream.Close()
			var id uint64
			search := func() {
				id++
				if _, err := stream.Search(client.Assignment{ID: id, Data: make([]byte, sdk.HeaderSize), Count: 1 << 30}); err != nil {
					t.Fatal(err)
				}
			}
			search() // Compiling does take a core.
			began, before := time.Now(), processorTime(t)
			for time.Since(began) < time.Second {
				search()
			}
			if cores := (processorTime(t) - before).Seconds() / time.Since(began).Seconds(); cores > 0.5 {
				t.Errorf("mining takes %.2f cores", cores)
			}
		})
	}
}
