package scrypt

import (
	"fmt"
	"math/bits"
	"strconv"

	"github.com/adit-miner/adit/sdk"
)

const (
	// minCost is the least N that cannot be taken for a factor.
	minCost = 32
	maxCost = 1 << 20
	// rowSize is the bytes in each of the N rows of one hash's table.
	rowSize = 128
)

var costParameter = sdk.Parameter{
	Name:    "n",
	Summary: "cost N: a power of two from 32 to 1048576, or ccminer's factor f for N = 2^(f+1)",
	Default: "1024",
	Suffix:  true,
	Parse:   parseCost,
}

// cost returns N.
func cost(params sdk.Params) int { return params.Int(costParameter.Name) }

// parseCost reads both customs: cpuminer-opt's "scrypt:1024" is ccminer's "scrypt:9".
func parseCost(value string) (string, error) {
	n, err := strconv.ParseUint(value, 10, 32)
	if n < minCost {
		if n > 1 && bits.OnesCount64(n) == 1 {
			return "", fmt.Errorf("%d could be N itself or the factor for N = %d; give an N of %d or more", n, 2<<n, minCost)
		}
		n = 2 << n
	}
	if err != nil || n < minCost || n > maxCost || bits.OnesCount64(n) != 1 {
		return "", fmt.Errorf("want a power of two from %d to %d, or a factor f from 5 to 19 for N = 2^(f+1)", minCost, maxCost)
	}
	return strconv.FormatUint(n, 10), nil
}
