package cabi

import (
	"context"
	"fmt"
	"path"
	"slices"
	"testing/fstest"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
	"github.com/adit-miner/adit/sdk/gpu"
	"github.com/adit-miner/adit/sdk/gpu/cuda"
	"github.com/adit-miner/adit/sdk/gpu/opencl"
	"github.com/adit-miner/adit/sdk/internal/dl"
)

// backends prefers the library's own search to its kernel, and to its reference on the CPU.
func (l *library) backends() ([]sdk.Backend, error) {
	fallbacks, err := l.kernelBackends()
	if err != nil {
		return nil, err
	}
	fallbacks = append(fallbacks, cpu.Reference())
	var backends []sdk.Backend
	for _, finder := range []deviceFinder{cuda.Driver{}, opencl.Driver{}, cpu.Reference()} {
		if l.description.backends&backendFlags[finder.Name()] != 0 {
			backends = append(backends, ownBackend{finder, l})
		} else if i := slices.IndexFunc(fallbacks, func(b sdk.Backend) bool { return b.Name() == finder.Name() }); i >= 0 {
			backends = append(backends, fallbacks[i])
		}
	}
	return backends, nil
}

// kernelBackends runs the kernel that the library hands over, if it does.
func (l *library) kernelBackends() ([]sdk.Backend, error) {
	handed := list(l.description.kernel, func(f cFile) bool { return f.name == nil })
	if len(handed) == 0 {
		return nil, nil
	}
	files := fstest.MapFS{}
	for _, file := range handed {
		files[dl.GoString(file.name)] = &fstest.MapFile{Data: []byte(dl.GoString(file.text))}
	}
	kernel := gpu.Kernel{Source: gpu.Source{Files: files, Main: dl.GoString(handed[0].name)}, ExtraSize: int(l.description.extraSize)}
	text, err := kernel.Source.Text()
	if err != nil {
		return nil, fmt.Errorf("kernel: %w", err)
	}
	// The library's build vouches that its PTX is of its source.
	for name, file := range files {
		if path.Ext(name) == ".ptx" {
			file.Data = fmt.Appendf(file.Data, "\n%s\n", gpu.Stamp(text))
		}
	}
	if l.KernelWords != nil {
		kernel.Words = func(data []byte) []uint32 {
			var words [gpu.JobWords]uint32
			l.KernelWords(data, &words)
			return words[:]
		}
	}
	return gpu.BuiltBackends(kernel), nil
}

// deviceFinder is the part of a driver or a back end that lists devices.
type deviceFinder interface {
	Name() string
	Devices() ([]sdk.Device, error)
}

// ownBackend searches with adit_search, on the devices that the SDK finds.
type ownBackend struct {
	deviceFinder
	library *library
}

func (ownBackend) Parameters() []sdk.Parameter { return nil }

func (b ownBackend) Open(ctx context.Context, env sdk.Env, request sdk.OpenRequest) (sdk.Searcher, error) {
	device := cDevice{backend: backendFlags[b.Name()], capacity: capacity, lanes: 1, granule: 1}
	if b.Name() == sdk.CPU {
		return cpu.Custom(func(_ context.Context, env sdk.Env, request cpu.Request) (sdk.Searcher, error) {
			device.lanes = uint32(request.Threads)
			return b.library.open(env, device)
		}).Open(ctx, env, request)
	}
	devices, err := b.Devices()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(devices, func(d sdk.Device) bool { return d.ID == request.DeviceID })
	if i < 0 {
		return nil, fmt.Errorf("%s has no device %s", b.Name(), request.DeviceID)
	}
	copy(device.pciAddress[:len(device.pciAddress)-1], devices[i].PCIAddress)
	return b.library.open(env, device)
}
