package cuda

import (
	"bytes"
	"cmp"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/gpu/driver"
	"github.com/adit-miner/adit/sdk/internal/dl"
)

// memoryReserve is left free for the kernels' stacks and for programs loaded later.
const memoryReserve = 256 << 20

type context struct {
	card   card
	handle uintptr
}

// do runs driver calls in this context. The current context belongs to a thread, which a
// goroutine may otherwise leave between two calls.
func (c *context) do(doing string, calls func() result) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.CtxSetCurrent(c.handle).check(doing); err != nil {
		return err
	}
	return calls().check(doing)
}

func (c *context) Device() sdk.Device { return c.card.Device }

func (c *context) Memory() (free, largestBuffer uint64, err error) {
	var total uint64
	err = c.do("reading free memory", func() result { return cu.MemGetInfo(&free, &total) })
	return free - min(free, memoryReserve), total, err
}

func (c *context) Alloc(size uint64) (driver.Buffer, error) {
	buffer := driver.Buffer{Size: size}
	err := c.do("allocating", func() result { return cu.MemAlloc(&buffer.Handle, size) })
	return buffer, err
}

func (c *context) Free(buffer driver.Buffer) error {
	return c.do("freeing memory", func() result { return cu.MemFree(buffer.Handle) })
}

func (c *context) Close() error { return cu.CtxDestroy(c.handle).check("closing the device") }

// Load compiles the newest PTX that the card can run.
func (c *context) Load(program driver.Program) (driver.Module, error) {
	newest := 0
	for capability := range program.PTX {
		if capability <= c.card.capability {
			newest = max(newest, capability)
		}
	}
	if newest == 0 {
		return nil, fmt.Errorf("%s has no PTX, built from its present source, for compute capability %.1f",
			program.Name, float64(c.card.capability)/10)
	}

	log := make([]byte, 4096)
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	keys := []int32{jitErrorLog, jitErrorLogSize}
	values := []uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log))}
	m := &module{context: c, ptx: program.PTX[newest]}
	err := c.do("loading the PTX of "+program.Name, func() result {
		return cu.ModuleLoadDataEx(&m.handle, string(program.PTX[newest]), uint32(len(keys)), keys, values)
	})
	if detail := dl.String(log); err != nil && detail != "" {
		err = fmt.Errorf("%w: %s", err, detail)
	}
	return m, err
}

type module struct {
	context *context
	handle  uintptr
	ptx     []byte
}

func (m *module) Function(name string) (driver.Function, error) {
	// Asking the driver for a kernel of another module would count as an error under compute-sanitizer.
	if !bytes.Contains(m.ptx, []byte(".entry "+name+"(")) {
		return nil, fmt.Errorf("there is no kernel %s", name)
	}
	f := &function{}
	err := m.context.do("finding the kernel "+name, func() result {
		if r := cu.ModuleGetFunction(&f.handle, m.handle, name); r != 0 {
			return r
		}
		var staticShared int32
		r := cmp.Or(
			cu.FuncGetAttribute(&f.maxThreads, functionMaxThreads, f.handle),
			cu.FuncGetAttribute(&staticShared, functionStaticShared, f.handle),
		)
		// Without asking, a kernel gets only 48 KiB.
		f.maxShared = int32(m.context.card.maxShared) - staticShared
		return cmp.Or(r, cu.FuncSetAttribute(f.handle, functionMaxDynamicShared, f.maxShared))
	})
	return f, err
}

type function struct {
	handle                uintptr
	maxThreads, maxShared int32
}

func (f *function) MaxGroupSize() int { return int(f.maxThreads) }

func (f *function) MaxSharedBytes() int { return int(f.maxShared) }
