package vec

import (
	"sync"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// literals holds the place of each constant in the one table that all functions of a file share.
var literals = map[uint32]int{}

var table = sync.OnceValue(func() operand.Mem { return build.GLOBL("words", attr.RODATA|attr.NOPTR) })

// laneIndexes starts the table with the numbers of all lanes.
var laneIndexes = sync.OnceValue(func() operand.Mem {
	for lane := range uint32(AVX512.Lanes) {
		appendLiteral(lane)
	}
	return table()
})

func literal(value uint32) operand.Mem {
	start := laneIndexes()
	if _, known := literals[value]; !known {
		appendLiteral(value)
	}
	return start.Offset(literals[value])
}

func appendLiteral(value uint32) {
	table()
	literals[value] = 4 * len(literals)
	build.DATA(literals[value], operand.U32(value))
}
