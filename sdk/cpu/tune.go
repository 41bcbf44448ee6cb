package cpu

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/adit-miner/adit/sdk"
)

// WaysParameter declares the parameter with which an operator picks among kernels by their width.
func WaysParameter(most int) sdk.Parameter {
	return sdk.Parameter{
		Name:    Ways,
		Summary: "most hashes that each CPU thread has in flight",
		Parse:   sdk.IntegerIn(1, most),
	}
}

// Ways is the name of [WaysParameter].
const Ways = "ways"

const (
	trialTime = 25 * time.Millisecond
	// trials is how often each kernel is timed. Its best counts, since other work only slows it.
	trials = 4
)

// Tune times the kernels on all threads at once, because they differ in how much they ask of the
// cache and the memory that threads share. That is over too soon to be worth caching.
func (s *vectorSearcher) Tune(ctx context.Context, sample sdk.Work) error {
	if len(s.candidates) == 1 {
		return nil
	}
	rates := make([]float64, len(s.candidates))
	for range trials {
		for i, kernel := range s.candidates {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.Kernel = kernel
			rates[i] = max(rates[i], s.trial(sample))
		}
	}
	s.Kernel = s.candidates[slices.Index(rates, slices.Max(rates))]
	s.log.Debug("tuned the CPU", "ways", s.Width, "rates", rates)
	return s.allocate(len(s.scratch), s.Scratch)
}

// trial returns the hashes that all threads do in a second.
func (s *vectorSearcher) trial(sample sdk.Work) (total float64) {
	sample.Start, sample.Count, sample.Target = 0, s.Shape().Granule, sdk.Target{}
	rates := make([]float64, len(s.scratch))
	var threads sync.WaitGroup
	for lane := range rates {
		threads.Go(func() {
			began, hashes := time.Now(), uint64(0)
			for ; time.Since(began) < trialTime; hashes += sample.Count {
				s.search(lane, sample)
			}
			rates[lane] = float64(hashes) / time.Since(began).Seconds()
		})
	}
	threads.Wait()
	for _, rate := range rates {
		total += rate
	}
	return total
}
