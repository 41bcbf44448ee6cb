package scrypt

import (
	"unsafe"

	"github.com/adit-miner/adit/plugins/scrypt/internal/layout"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
)

// vectorCode is what the generator makes for one instruction set.
type vectorCode struct {
	lanes       int
	sha256Block func(result, state, block *uint32)
	fill, mix   loop
}

// loop is one of the two loops of ROMix.
type loop struct {
	solo soloFunc
	ring ringFunc
}

// soloFunc takes one set through some steps.
type soloFunc func(set *uint32, tables *byte, steps int)

// ringFunc takes steps round a ring of sets. Each does the first half of a BlockMix on the set
// ahead and the second half on the one behind.
type ringFunc func(ahead, behind *uint32, tables *byte, steps int)

// ring hashes width nonces in a ring of sets. Two sets compute at a time, which hides the latency
// of instructions, while the rows of the others are on their way from memory.
type ring struct {
	vectorCode
	n, width int
}

const (
	// maxSets keeps enough rows on their way to hide the latency of DRAM.
	maxSets = 6
	// turnsPerCall bounds one call into assembly, which the Go scheduler cannot interrupt.
	turnsPerCall = 1024
	// idleRoom takes what idle lanes write beyond a set's last row.
	idleRoom = layout.MaxLanes * rowSize
)

// workspace starts a thread's scratch, and the tables follow it.
type workspace struct {
	sets [maxSets]layout.Set
	// spare stands in for the missing set of a loop's first and last step.
	spare layout.Set
	keys  [maxSets]pbkdf2Memory
}

// workspaceSize is rounded up so that no row straddles a pair of cache lines.
const workspaceSize = int(unsafe.Sizeof(workspace{})+rowSize-1) / rowSize * rowSize

func (r ring) setCount() int { return (r.width + r.lanes - 1) / r.lanes }

func (r ring) scratchSize() int {
	return workspaceSize + r.width*r.n*rowSize + (r.setCount()+1)*idleRoom
}

// busyLanes returns the number of hashes in a set.
func (r ring) busyLanes(set int) int { return min(r.width-set*r.lanes, r.lanes) }

func (r ring) hash(header *[sdk.HeaderSize]byte, first uint32, scratch []byte, digests []uint32) {
	w, tables := (*workspace)(unsafe.Pointer(&scratch[0])), &scratch[workspaceSize]
	sets := w.sets[:r.setCount()]
	r.link(sets)
	for i := range sets {
		pbkdf2{r.vectorCode, &w.keys[i]}.expand(header, first+uint32(i*r.lanes), sets[i].X[:])
	}
	r.run(r.fill, sets, &w.spare, tables)
	r.run(r.mix, sets, &w.spare, tables)
	for i := range sets {
		digest := pbkdf2{r.vectorCode, &w.keys[i]}.finish(sets[i].X[:])
		for word := range cpu.DigestWords {
			copy(digests[word*r.width+i*r.lanes:], digest[word*r.lanes:][:r.busyLanes(i)])
		}
	}
}

// link gives each set its table and its successor. The spare set, all zeros, writes before them.
func (r ring) link(sets []layout.Set) {
	row := idleRoom
	for i := range sets {
		s, busy := &sets[i], r.busyLanes(i)
		*s = layout.Set{}
		s.Row, s.Stride, s.StrideUnits = uint64(row), uint64(busy*rowSize), uint64(busy*rowSize/layout.Unit)
		s.Next = int64((i+1)%len(sets)-i) * int64(unsafe.Sizeof(*s))
		for lane := range busy {
			s.RowMask[lane], s.Origin[lane] = uint32(r.n-1), uint32((row+lane*rowSize)/layout.Unit)
		}
		row += r.n*busy*rowSize + idleRoom
	}
}

// run takes every set through N whole steps.
func (r ring) run(l loop, sets []layout.Set, spare *layout.Set, tables *byte) {
	if len(sets) == 1 {
		for left := r.n; left > 0; left -= turnsPerCall {
			l.solo(&sets[0].X[0], tables, min(left, turnsPerCall))
		}
		return
	}
	first, second, last := &sets[0].X[0], &sets[1].X[0], &sets[len(sets)-1].X[0]
	l.ring(first, &spare.X[0], tables, 1)
	for left := r.n*len(sets) - 1; left > 0; left -= turnsPerCall * len(sets) {
		l.ring(second, first, tables, min(left, turnsPerCall*len(sets)))
	}
	l.ring(&spare.X[0], last, tables, 1)
}
