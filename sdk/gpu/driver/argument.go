package driver

import (
	"encoding/binary"
	"fmt"
)

// Arguments returns the bytes of each argument of [Queue.Launch]. Both drivers take a buffer as
// its 64-bit handle.
func Arguments(args []any) ([][]byte, error) {
	encoded := make([][]byte, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Buffer:
			encoded[i] = binary.NativeEndian.AppendUint64(nil, arg.Handle)
		case uint32:
			encoded[i] = binary.LittleEndian.AppendUint32(nil, arg)
		case uint64:
			encoded[i] = binary.LittleEndian.AppendUint64(nil, arg)
		case []byte:
			encoded[i] = arg
		default:
			return nil, fmt.Errorf("kernel argument %d has the type %T, not Buffer, uint32, uint64 or []byte", i, arg)
		}
	}
	return encoded, nil
}
