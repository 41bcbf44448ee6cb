package cpu

import (
	"context"

	"github.com/adit-miner/adit/sdk"
)

// Reference makes a back end that runs the algorithm's reference on all threads.
func Reference() sdk.Backend { return Custom(OpenReference) }

// OpenReference is the [OpenFunc] of [Reference], for a back end that falls back on it.
func OpenReference(_ context.Context, env sdk.Env, request Request) (sdk.Searcher, error) {
	return &referenceSearcher{env: env, algorithm: request.Algorithm, threads: request.Threads}, nil
}

type referenceSearcher struct {
	env       sdk.Env
	algorithm sdk.Algorithm
	threads   int
	hash      sdk.HashFunc
}

func (s *referenceSearcher) Prepare(ctx context.Context, setup sdk.Setup) (err error) {
	s.hash, err = s.algorithm.Reference(ctx, s.env, setup)
	return err
}

func (s *referenceSearcher) Shape() sdk.Shape { return sdk.Shape{Lanes: s.threads, Granule: 1} }

func (s *referenceSearcher) Search(_ int, batch sdk.Work) ([]sdk.Solution, error) {
	var solutions []sdk.Solution
	for offset := range batch.Count {
		nonce := batch.Start + offset
		output, err := s.hash(s.algorithm.Family.Input(batch.Data, nonce))
		if err != nil {
			return nil, err
		}
		if batch.Target.MetBy(output.Digest, s.algorithm.DigestOrder) {
			solutions = append(solutions, sdk.Solution{Nonce: nonce, Output: output})
		}
	}
	return solutions, nil
}

func (*referenceSearcher) Close() error { return nil }
