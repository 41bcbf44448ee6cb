// Package layout is the memory that scrypt's vector code shares with the Go that drives it.
package layout

// MaxLanes is the number of words in the widest vector.
const MaxLanes = 16

// RowWords is the number of words in scrypt's state, and so in each row of its table.
const RowWords = 32

// Set is the state of one vector of hashes. Its size is a whole number of cache lines.
type Set struct {
	// X holds a vector for each word.
	X [RowWords * MaxLanes]uint32
	// RowMask is N-1 for a lane that has a hash, and 0 for an idle one.
	RowMask [MaxLanes]uint32
	// Origin is where each lane's first row is, and Lookup the row that it reads next. Both count
	// units of [Unit] bytes from the start of the tables.
	Origin, Lookup [MaxLanes]uint32
	// Row is where the first lane's next row is written, in bytes. The other lanes' follow it.
	Row uint64
	// Stride is the bytes from one row of a lane to its next. Idle lanes have no room: they write
	// over rows that are yet to be filled.
	Stride uint64
	// StrideUnits is Stride in units.
	StrideUnits uint64
	// Next is the distance in bytes to the next set of the ring.
	Next int64
	_    [4]uint64
}

// Unit is the largest scale that an address can give an index.
const Unit = 8
