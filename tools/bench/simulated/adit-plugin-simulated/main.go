//go:build bench && linux

// Command adit-plugin-simulated serves GPUs that sleep for as long as their hashes would take, so
// that what the host and the SDK cost can be measured alone.
package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math"
	"sync"
	"syscall"
	"time"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/tools/bench/simulated"
)

func main() {
	header := make([]byte, sdk.Header.DataSize())
	sdk.Serve(sdk.Plugin{Name: simulated.Name, Version: "1", Algorithms: []sdk.Algorithm{{
		Names: []string{simulated.Name}, Summary: "no proof of work: the winners are known beforehand", Family: sdk.Header,
		KnownAnswer: sdk.KnownAnswer{Data: header, Digest: hash(header)},
		Reference:   sdk.Plain(hash),
		Backends:    []sdk.Backend{backend{}},
	}}})
}

// hash lets every multiple of HashesPerShare win, and no other nonce.
func hash(header []byte) [32]byte {
	digest, top := sha256.Sum256(header), uint64(math.MaxUint64)
	if len(header) == sdk.Header.DataSize() && binary.LittleEndian.Uint32(header[76:])%simulated.HashesPerShare == 0 {
		top = 0
	}
	binary.LittleEndian.PutUint64(digest[24:], top)
	return digest
}

type backend struct{}

func (backend) Name() string                { return sdk.CUDA }
func (backend) Parameters() []sdk.Parameter { return nil }

func (backend) Devices() ([]sdk.Device, error) {
	devices := make([]sdk.Device, simulated.Devices)
	for i := range devices {
		id := simulated.DeviceID(i)
		devices[i] = sdk.Device{ID: id, UUID: id, Name: "simulated GPU", Kind: sdk.DiscreteGPU, Units: 1}
	}
	return devices, nil
}

func (backend) Open(context.Context, sdk.Env, sdk.OpenRequest) (sdk.Searcher, error) {
	return &device{}, nil
}

// device runs one launch at a time, and has the next one waiting.
type device struct {
	mu        sync.Mutex
	busyUntil time.Time
}

func (*device) Prepare(context.Context, sdk.Setup) error { return nil }
func (*device) Shape() sdk.Shape                         { return sdk.Shape{Lanes: 2, Granule: 1 << 20} }
func (*device) Close() error                             { return nil }

func (d *device) Search(_ int, batch sdk.Work) (solutions []sdk.Solution, _ error) {
	const step = simulated.HashesPerShare
	// A driver's wait holds a thread, which costs Go's scheduler more than a sleep does.
	wait := syscall.NsecToTimespec(d.launch(batch.Count).Nanoseconds())
	for errors.Is(syscall.Nanosleep(&wait, &wait), syscall.EINTR) {
		continue
	}
	for nonce := (batch.Start + step - 1) / step * step; batch.Contains(nonce); nonce += step {
		if digest := hash(sdk.Header.Input(batch.Data, nonce)); batch.Target.MetBy(digest, sdk.LittleEndian) {
			solutions = append(solutions, sdk.Solution{Nonce: nonce, Digest: digest})
		}
	}
	return solutions, nil
}

// launch returns the time until so many more hashes are done.
func (d *device) launch(hashes uint64) time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	wait := max(time.Until(d.busyUntil), 0) + time.Duration(float64(hashes)/simulated.Rate*float64(time.Second))
	d.busyUntil = time.Now().Add(wait)
	return wait
}
