package sdk

import (
	"context"
	"errors"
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
	work := Work{
		Data:   answer.Data,
		Start:  answer.Nonce - lead,
		Count:  lead + 1,
		Target: algorithm.DigestOrder.Value(want.Digest),
		Setup:  answer.Setup,
	}
	got, err := lastOutput(searcher, work)
	if err != nil {
		return fmt.Errorf("known answer: %w", err)
	}
	if got != nil && got.Equal(want) {
		return nil
	}
	// With a target that every digest meets, the device shows what it computes.
	work.Target = TargetOneIn(1)
	switch got, _ = lastOutput(searcher, work); {
	case got == nil:
		err = errors.New("it returns nothing for that nonce, whatever the target")
	case got.Digest != want.Digest:
		err = fmt.Errorf("it computes %s, so its hash differs from the reference", got.Digest)
	case !got.Equal(want):
		err = fmt.Errorf("its extra bytes are %.64x, not %.64x", got.Extra, want.Extra)
	default:
		err = errors.New("it computes that, but must let a digest that equals the target win, read in the algorithm's byte order")
	}
	return fmt.Errorf("the device fails the known answer, nonce %d with digest %s: %w", answer.Nonce, want.Digest, err)
}

// lastOutput returns what the device gives for the work's last nonce, or nil if that does not win.
func lastOutput(searcher Searcher, work Work) (*Output, error) {
	solutions, err := searcher.Search(0, work)
	for _, solution := range solutions {
		if solution.Nonce == work.Start+work.Count-1 {
			return &solution.Output, err
		}
	}
	return nil, err
}
