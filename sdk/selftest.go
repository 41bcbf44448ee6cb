package sdk

import (
	"context"
	"fmt"
)

// selfTestLead is the most nonces searched ahead of the known one. It moves that one off the
// first vector lane and out of the first warp, where indexing faults hide.
const selfTestLead = 37

// selfTest holds the reference to the known answer, and then the device to the reference. The
// two steps differ when the operator's parameters are not the defaults.
func selfTest(ctx context.Context, algorithm Algorithm, env Env, searcher Searcher) error {
	answer := algorithm.KnownAnswer
	reference := func(env Env) (Output, error) {
		hash, err := algorithm.Reference(ctx, env, answer.Setup)
		if err != nil {
			return Output{}, err
		}
		return hash(algorithm.Family.Input(answer.Data, answer.Nonce))
	}

	defaults := env
	defaults.Params, _ = resolveParams(algorithm.Parameters, nil)
	want, err := reference(defaults)
	if err != nil {
		return fmt.Errorf("known answer: %w", err)
	}
	if want.Digest != answer.Digest {
		return fmt.Errorf("the reference fails its known answer: it gives %s, not %s", want.Digest, answer.Digest)
	}
	if want, err = reference(env); err != nil {
		return fmt.Errorf("known answer: %w", err)
	}

	if err := searcher.Prepare(ctx, answer.Setup); err != nil {
		return err
	}
	lead := min(answer.Nonce, max(searcher.Shape().Granule, 1)-1, selfTestLead)
	solutions, err := searcher.Search(0, Work{
		Data:   answer.Data,
		Start:  answer.Nonce - lead,
		Count:  lead + 1,
		Target: algorithm.DigestOrder.Value(want.Digest),
		Setup:  answer.Setup,
	})
	if err != nil {
		return fmt.Errorf("known answer: %w", err)
	}
	for _, solution := range solutions {
		if solution.Nonce == answer.Nonce && solution.Equal(want) {
			return nil
		}
	}
	return fmt.Errorf("the device fails the known answer: it did not return nonce %d with digest %s, as the reference does", answer.Nonce, want.Digest)
}
