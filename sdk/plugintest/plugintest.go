// Package plugintest checks a plugin from go test, over real RPC and with no host or pool:
//
//	func TestConformance(t *testing.T) { plugintest.Run(t, Plugin()) }
//
// Subtests are named BACKEND/ALGORITHM, so -run '/(cuda|opencl)' picks the GPUs. A back end with
// no device is skipped. The environment can change that, and the size of the ranges:
//
//	ADIT_REQUIRE_GPU=1   a GPU back end fails unless it has a real GPU
//	ADIT_SMALL_RANGES=1  a real GPU gets the CPU's small ranges, as compute-sanitizer needs
//	ADIT_VECTORS=FOLDER  where [Vectors] finds its files
package plugintest

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
	"github.com/adit-miner/adit/sdk/plugintest/conformance"
)

// These are lax, because tests share their machine. "adit plugin test" is strict.
const (
	interruptLimit = 20 * time.Second
	patience       = 5 * time.Minute
)

// Run makes every check of package conformance on each algorithm, back end and CPU instruction set.
func Run(t *testing.T, plugin sdk.Plugin, options ...Option) {
	t.Helper()
	h := serve(t, plugin, options)
	var subjects []subject
	for _, info := range h.algorithms {
		subjects = append(subjects, subject{
			name:  info.Name(),
			suite: conformance.New(h.plugin, info, h.Options),
			reference: func(t *testing.T) {
				if err := conformance.CheckKnownAnswer(t.Context(), h.plugin, info); err != nil {
					t.Error(err)
				}
			},
			device: runChecks,
		})
	}
	h.run(t, subjects)
}

func runChecks(t *testing.T, session *conformance.Session) {
	for _, check := range conformance.Checks {
		t.Run(check.Name, func(t *testing.T) {
			if note, err := session.Run(t.Context(), check); err != nil {
				t.Error(err)
			} else if note != "" {
				t.Log(note)
			}
		})
		if session.Ended() {
			return
		}
	}
}

// harness is a plugin that is served for the length of a test.
type harness struct {
	settings
	plugin     *client.Client
	algorithms []sdk.Info
}

func serve(t *testing.T, plugin sdk.Plugin, options []Option) *harness {
	t.Helper()
	h := &harness{}
	h.InterruptLimit, h.Patience, h.KeepSmall = interruptLimit, patience, os.Getenv("ADIT_SMALL_RANGES") != ""
	for _, option := range options {
		option(&h.settings)
	}
	log := hclog.New(&hclog.LoggerOptions{Level: hclog.Warn})
	var err error
	if h.plugin, err = client.InProcess(t.Context(), plugin, log); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.plugin.Close)
	description, err := h.plugin.Describe(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	h.algorithms = slices.DeleteFunc(description.Algorithms, func(info sdk.Info) bool { return !allows(h.onlyAlgorithms, info.Name()) })
	if len(h.algorithms) == 0 {
		t.Fatalf("plugin %s has no algorithm to test", plugin.Name)
	}
	return h
}

// subject is an algorithm with its parameters, and what to ask of its reference and each device.
type subject struct {
	name      string
	suite     *conformance.Suite
	reference func(*testing.T)
	device    func(*testing.T, *conformance.Session)
}

func (h *harness) run(t *testing.T, subjects []subject) {
	for _, s := range subjects {
		t.Run(path.Join("reference", s.name), s.reference)
		for _, variant := range s.suite.Variants() {
			if allows(h.onlyBackends, variant.Backend) {
				t.Run(path.Join(variant.Backend, s.name, string(variant.Level)), func(t *testing.T) {
					s.device(t, h.open(t, s.suite, variant))
				})
			}
		}
	}
}

func (h *harness) open(t *testing.T, suite *conformance.Suite, variant conformance.Variant) *conformance.Session {
	device, err := suite.FindDevice(t.Context(), variant)
	if err != nil && !errors.Is(err, conformance.ErrNotTested) {
		t.Fatal(err)
	}
	switch {
	case conformance.IsRealGPU(device):
	case variant.Backend != sdk.CPU && os.Getenv("ADIT_REQUIRE_GPU") != "":
		t.Fatalf("ADIT_REQUIRE_GPU is set, and %s has no real GPU (%v)", variant, err)
	case h.onlyRealGPUs:
		t.Skip("needs a GPU")
	case err != nil && variant.Backend == sdk.OpenCL:
		t.Skipf("%v; install pocl-opencl-icd to run OpenCL on the processor", err)
	case err != nil:
		t.Skipf("needs a GPU; %v", err)
	}
	t.Log(device.Name)
	// The test's own context ends before its clean-up, which still needs the stream.
	session, err := suite.Open(context.WithoutCancel(t.Context()), variant, device)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Errorf("closing the device: %v", err)
		}
	})
	return session
}
