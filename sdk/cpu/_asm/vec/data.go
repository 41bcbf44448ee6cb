package vec

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// tables holds the address of each table by its bytes.
var tables = map[string]operand.Mem{}

// Table returns the address of read-only data: integers of a fixed size, or arrays or a slice of
// them. All functions of a file share equal tables.
func Table(data any) operand.Mem {
	bytes := encode(data)
	if _, known := tables[string(bytes)]; !known {
		tables[string(bytes)] = build.GLOBL(fmt.Sprint("table", len(tables)), attr.RODATA|attr.NOPTR)
		for offset := 0; offset < len(bytes); offset += 8 {
			var word [8]byte
			copy(word[:], bytes[offset:])
			build.DATA(offset, operand.U64(binary.LittleEndian.Uint64(word[:])))
		}
	}
	return tables[string(bytes)]
}

func encode(data any) []byte {
	bytes, err := binary.Append(nil, binary.LittleEndian, data)
	if err != nil {
		panic(err)
	}
	return bytes
}

// literals holds the constants that all functions of a file share, after the numbers of all lanes.
var literals = []uint32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// laneIndexes is the start of the literals.
var laneIndexes = operand.NewDataAddr(operand.NewStaticSymbol("words"), 0)

func literal(value uint32) operand.Mem {
	if !slices.Contains(literals, value) {
		literals = append(literals, value)
	}
	return laneIndexes.Offset(4 * slices.Index(literals, value))
}

// emitLiterals comes last, since avo adds data only to the latest table.
func emitLiterals() {
	build.GLOBL(laneIndexes.Symbol.Name, attr.RODATA|attr.NOPTR)
	for i, value := range literals {
		build.DATA(4*i, operand.U32(value))
	}
}
