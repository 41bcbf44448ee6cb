package conformance

import (
	"context"
	"fmt"
	"slices"

	"github.com/adit-miner/adit/sdk"
)

// expect searches each sample's work, and fails unless it gets exactly the sample's solutions.
func (s *Session) expect(samples ...sample) error {
	for _, sample := range samples {
		o, err := s.search(sample.Work)
		if err == nil {
			err = sample.compare(o.solutions)
		}
		if err != nil {
			return inRange(sample.Work, err)
		}
	}
	return nil
}

func inRange(work sdk.Work, err error) error {
	return fmt.Errorf("in %d nonces from %d, with data %x and target %s: %w", work.Count, work.Start, work.Data, work.Target, err)
}

// compare names the first difference between the sample's solutions and a device's.
func (s sample) compare(got []sdk.Solution) error {
	slices.SortFunc(got, byNonce)
	for i, solution := range got {
		at, wanted := slices.BinarySearchFunc(s.want, solution, byNonce)
		switch {
		case !s.Contains(solution.Nonce):
			return fmt.Errorf("nonce %d is outside the range: discard the lanes or threads past the count", solution.Nonce)
		case i > 0 && got[i-1].Nonce == solution.Nonce:
			return fmt.Errorf("nonce %d was returned twice: hash each nonce once, and empty the results between searches", solution.Nonce)
		case !wanted:
			return fmt.Errorf("nonce %d is a false winner: check the hash, and compare all 256 bits of the target", solution.Nonce)
		case !solution.Equal(s.want[at].Output):
			return fmt.Errorf("nonce %d has %s, but the reference gives %s: return the digest as the hash yields it",
				solution.Nonce, describe(solution.Output), describe(s.want[at].Output))
		}
	}
	for i, solution := range s.want {
		if i == len(got) || got[i].Nonce != solution.Nonce {
			return fmt.Errorf("%d of %d winners were missed, first nonce %d (offset %d): "+
				"hash every nonce of the range, and return every digest that is at or below the target",
				len(s.want)-len(got), len(s.want), solution.Nonce, solution.Nonce-s.Start)
		}
	}
	return nil
}

func describe(output sdk.Output) string {
	if len(output.Extra) == 0 {
		return "digest " + output.Digest.String()
	}
	return fmt.Sprintf("digest %s and extra bytes %.64x", output.Digest, output.Extra)
}

// confirm returns the sample that holds those of a device's solutions which the reference finds
// to be winners, for a range that is too long for the reference to search.
func (s *Suite) confirm(ctx context.Context, work sdk.Work, claimed []sdk.Solution) (sample, error) {
	slices.SortFunc(claimed, byNonce)
	inputs := make([][]byte, len(claimed))
	for i, solution := range claimed {
		inputs[i] = s.info.Family.Input(work.Data, solution.Nonce)
	}
	outputs, err := s.plugin.Hash(ctx, s.selection(), work.Setup, inputs...)
	confirmed := sample{Work: work}
	for i, output := range outputs {
		if work.Target.MetBy(output.Digest, s.info.DigestOrder) {
			confirmed.want = append(confirmed.want, sdk.Solution{Nonce: claimed[i].Nonce, Output: output})
		}
	}
	return confirmed, err
}
