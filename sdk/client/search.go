package client

import (
	"cmp"
	"context"
	"slices"

	"github.com/adit-miner/adit/sdk"
)

// Search runs one piece of work to its end, on a stream that has no other, and returns its
// solutions in the order of their nonces. They are held in memory and are not checked.
func (s *Stream) Search(work Assignment) ([]sdk.Solution, error) {
	if err := s.Assign(work); err != nil {
		return nil, err
	}
	var solutions []sdk.Solution
	for {
		event, err := s.Recv()
		if err != nil {
			return nil, err
		}
		switch event := event.(type) {
		case Refusal:
			return nil, sdk.Invalidf("%s", event.Reason)
		case Report:
			solutions = append(solutions, event.Solutions...)
			if event.Done {
				slices.SortFunc(solutions, func(a, b sdk.Solution) int { return cmp.Compare(a.Nonce, b.Nonce) })
				return solutions, nil
			}
		}
	}
}

// ReferenceSearch returns what a search of the work should, by hashing every nonce with the
// reference.
func (c *Client) ReferenceSearch(ctx context.Context, selection Selection, info sdk.Info, work sdk.Work) ([]sdk.Solution, error) {
	const inputsPerCall = 1 << 14
	var solutions []sdk.Solution
	for offset := uint64(0); offset < work.Count; offset += inputsPerCall {
		part := work.Slice(offset, min(inputsPerCall, work.Count-offset))
		inputs := make([][]byte, part.Count)
		for i := range part.Count {
			inputs[i] = info.Family.Input(work.Data, part.Start+i)
		}
		outputs, err := c.Hash(ctx, selection, work.Setup, inputs...)
		if err != nil {
			return nil, err
		}
		for i, output := range outputs {
			if work.Target.MetBy(output.Digest, info.DigestOrder) {
				solutions = append(solutions, sdk.Solution{Nonce: part.Start + uint64(i), Output: output})
			}
		}
	}
	return solutions, nil
}
