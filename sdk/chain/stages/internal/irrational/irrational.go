// Package irrational computes the constants that hash functions take from the roots of primes.
package irrational

import "math/big"

// RootFraction returns the first 64-bit words of the fraction of a root of n.
func RootFraction(n, degree int64, count int) []uint64 {
	bits := 64 * count
	scaled := new(big.Int).Lsh(big.NewInt(n), uint(bits)*uint(degree))
	root, power := new(big.Int), new(big.Int)
	for bit := scaled.BitLen() / int(degree); bit >= 0; bit-- {
		if power.Exp(root.SetBit(root, bit, 1), big.NewInt(degree), nil).Cmp(scaled) > 0 {
			root.SetBit(root, bit, 0)
		}
	}
	fraction := make([]uint64, count)
	for bit := range bits {
		fraction[count-1-bit/64] |= uint64(root.Bit(bit)) << (bit % 64)
	}
	return fraction
}

// PrimeRoots returns the first word of the fraction of a root of each of the first primes.
func PrimeRoots(degree int64, count int) (fractions []uint64) {
	for n := int64(2); len(fractions) < count; n++ {
		if big.NewInt(n).ProbablyPrime(0) {
			fractions = append(fractions, RootFraction(n, degree, 1)...)
		}
	}
	return fractions
}
