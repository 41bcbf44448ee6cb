package vec

// These are the gates of bitsliced S-boxes, for [Func.Logic].

// XorAnd is a ^ (b & c).
func XorAnd(a, b, c uint32) uint32 { return a ^ b&c }

// XorOr is a ^ (b | c).
func XorOr(a, b, c uint32) uint32 { return a ^ (b | c) }

// XorAndNot is a ^ (b & ^c).
func XorAndNot(a, b, c uint32) uint32 { return a ^ b&^c }

// XorOrNot is a ^ (b | ^c).
func XorOrNot(a, b, c uint32) uint32 { return a ^ (b | ^c) }
