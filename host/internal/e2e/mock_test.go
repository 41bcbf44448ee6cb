//go:build linux

package e2e

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"testing"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// TestMain lets the test binary stand in for a plugin, "mock", that sees two cards.
func TestMain(m *testing.M) {
	if os.Getenv(pluginpb.Handshake.MagicCookieKey) == "" {
		os.Exit(m.Run())
	}
	header := make([]byte, sdk.HeaderSize)
	algorithm := func(name string, backends ...sdk.Backend) sdk.Algorithm {
		return sdk.Algorithm{
			Names:           []string{name},
			Family:          sdk.Header,
			Parameters:      []sdk.Parameter{{Name: "weight", Summary: "with \x1b[2J in it"}},
			KnownAnswer:     sdk.KnownAnswer{Data: header, Digest: sha256.Sum256(header)},
			Reference:       sdk.Plain(sha256.Sum256),
			Backends:        backends,
			BenchmarkWeight: func(params sdk.Params) uint32 { return uint32(params.Int("weight")) },
		}
	}
	sdk.Serve(sdk.Plugin{Name: "mock", Version: "1.0", Algorithms: []sdk.Algorithm{
		algorithm("mock", cards{cpu.Reference(), sdk.CUDA, []string{"fe:02", "fe:01"}}, cards{cpu.Reference(), sdk.OpenCL, []string{"fe:01", "fe:02"}}),
		algorithm("mock-cpu", cpu.Reference()),
	}})
}

// cards is a GPU back end that hashes on one CPU thread.
type cards struct {
	sdk.Backend
	name  string
	slots []string
}

func (c cards) Name() string { return c.name }

func (c cards) Devices() ([]sdk.Device, error) {
	var devices []sdk.Device
	for _, slot := range c.slots {
		address := "0000:" + slot + ".0"
		devices = append(devices, sdk.Device{ID: address, PCIAddress: address, Name: "card " + slot, Vendor: os.Getenv("GPU_MOCK_VENDOR"), Kind: sdk.DiscreteGPU})
	}
	return devices, nil
}

func (c cards) Open(ctx context.Context, env sdk.Env, request sdk.OpenRequest) (sdk.Searcher, error) {
	if fault := os.Getenv("GPU_MOCK_FAULT"); fault != "" {
		return nil, errors.New(fault)
	}
	request.Threads = 1
	return c.Backend.Open(ctx, env, request)
}
