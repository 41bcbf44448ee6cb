package source

import (
	"fmt"
	"math"
	"math/big"

	"github.com/adit-miner/adit/sdk"
)

// difficultyOne is Stratum's target at difficulty 1, before the algorithm's multiplier.
const difficultyOne = 0xffff * 0x1p208

// DifficultyTarget returns the target for a Stratum difficulty, saturating at 2^256-1. It refuses
// a difficulty that is not positive and finite, or that no hash could meet.
func DifficultyTarget(difficulty, multiplier float64) (sdk.Target, error) {
	if !positive(difficulty) {
		return sdk.Target{}, fmt.Errorf("difficulty %v is not a positive number", difficulty)
	}
	if !positive(multiplier) {
		return sdk.Target{}, fmt.Errorf("difficulty multiplier %v is not a positive number", multiplier)
	}
	exact := new(big.Rat).SetFloat64(difficultyOne)
	exact.Mul(exact, new(big.Rat).SetFloat64(multiplier))
	exact.Quo(exact, new(big.Rat).SetFloat64(difficulty))
	floor := new(big.Int).Quo(exact.Num(), exact.Denom())
	if floor.Sign() == 0 {
		return sdk.Target{}, fmt.Errorf("difficulty %v is too high for any hash to meet", difficulty)
	}
	return sdk.TargetFromInt(floor), nil
}

// Difficulty returns the Stratum difficulty of a target, or of a digest's value. It is finite.
func Difficulty(target sdk.Target, multiplier float64) float64 {
	return target.HashesPerSolution() * (difficultyOne / 0x1p256) * multiplier
}

func positive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }
