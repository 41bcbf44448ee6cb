package vec

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// frame hands out vectors on the stack. Go aligns its frames to 8 bytes only, so a register
// points at the first aligned address.
type frame struct {
	base       operand.Mem
	vectorSize int
	vectors    int
}

func newFrame(vectorSize int) frame {
	base := build.GP64()
	build.LEAQ(build.AllocLocal(vectorSize).Offset(vectorSize-1), base)
	build.ANDQ(operand.I8(-vectorSize), base)
	return frame{base: operand.Mem{Base: base}, vectorSize: vectorSize}
}

func (f *frame) allot(vectors int) operand.Mem {
	f.vectors += vectors
	return f.base.Offset((f.vectors - vectors) * f.vectorSize)
}

func (f *frame) reserve() { build.AllocLocal(f.vectors * f.vectorSize) }
