package pool

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// simulatedMiner finds shares at random and, like a real one, hears of a new cost only after a
// lag and can send only so many shares a second.
type simulatedMiner struct {
	rate func(elapsed time.Duration) float64
	lag  time.Duration
}

// run returns the number of shares in each second.
func (m simulatedMiner) run(seed uint64, seconds int) []int {
	const step = 2 * time.Millisecond // At most one share a step.
	random := rand.New(rand.NewPCG(seed, 0))
	var start time.Time
	v := newVardiff(start)
	shares := make([]int, seconds)
	costs := slices.Repeat([]float64{v.cost}, int(m.lag/step))
	for elapsed := step; elapsed < time.Duration(seconds)*time.Second; elapsed += step {
		now := start.Add(elapsed)
		if elapsed%firstPatience < step {
			v.tick(now)
		}
		if random.Float64() < m.rate(elapsed)*step.Seconds()/costs[0] {
			shares[elapsed/time.Second]++
			v.share(now, costs[0])
		}
		costs = append(costs[1:], v.cost)
	}
	return shares
}

func total(shares []int) (sum int) {
	for _, n := range shares {
		sum += n
	}
	return sum
}

func TestVardiffSettles(t *testing.T) {
	for _, rate := range []float64{500, 20e3, 3e6, 400e6, 30e9} {
		for _, lag := range []time.Duration{10 * time.Millisecond, 100 * time.Millisecond} {
			t.Run(fmt.Sprint(rate, "/", lag), func(t *testing.T) {
				miner := simulatedMiner{func(time.Duration) float64 { return rate }, lag}
				for seed := range uint64(30) {
					shares := miner.run(seed, 65)
					if total(shares[:4]) == 0 || slices.Max(shares) > 40 {
						t.Errorf("seed %d: a slow start or a flood: %v", seed, shares)
					}
					if n := total(shares[5:]); n < 35 || n > 110 {
						t.Errorf("seed %d: %d shares in a minute: %v", seed, n, shares)
					}
				}
			})
		}
	}
}

func TestVardiffFollowsAChangeOfRate(t *testing.T) {
	for name, rates := range map[string][2]float64{
		"a long set-up":      {0, 30e9},
		"a slow one's":       {0, 500},
		"a GPU joins a CPU":  {20e3, 30e9},
		"a GPU leaves a CPU": {3e6, 20e3},
	} {
		t.Run(name, func(t *testing.T) {
			miner := simulatedMiner{lag: 20 * time.Millisecond, rate: func(elapsed time.Duration) float64 {
				if elapsed < 10*time.Second {
					return rates[0]
				}
				return rates[1]
			}}
			for seed := range uint64(20) {
				shares := miner.run(seed, 120)
				if n := total(shares[60:]); n < 30 || n > 110 || slices.Max(shares[13:]) > 40 {
					t.Errorf("seed %d: %d shares in the last minute: %v", seed, n, shares)
				}
			}
		})
	}
}
