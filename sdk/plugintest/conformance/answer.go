package conformance

import (
	"context"
	"fmt"
	"slices"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// Answer is a digest from another implementation.
type Answer struct {
	Setup sdk.Setup
	// Input is the bytes as hashed: see [sdk.Family.Input].
	Input []byte
	// Output's extra bytes are compared only if it has some.
	sdk.Output
}

func (a Answer) matches(output sdk.Output) bool {
	return output.Digest == a.Digest && (len(a.Extra) == 0 || output.Equal(a.Output))
}

// CheckKnownAnswer holds an algorithm's reference to the known answer in its description.
func CheckKnownAnswer(ctx context.Context, plugin *client.Client, info sdk.Info) error {
	known := info.KnownAnswer
	answer := Answer{known.Setup, info.Family.Input(known.Data, known.Nonce), sdk.Output{Digest: known.Digest}}
	if err := New(plugin, info, Options{}).CheckReference(ctx, answer); err != nil {
		return fmt.Errorf("%s fails its known answer: %w", info.Name(), err)
	}
	return nil
}

// CheckReference holds the reference to an answer.
func (s *Suite) CheckReference(ctx context.Context, answer Answer) error {
	outputs, err := s.plugin.Hash(ctx, s.selection(), answer.Setup, answer.Input)
	if err != nil {
		return err
	}
	if !answer.matches(outputs[0]) {
		return fmt.Errorf("the reference gives %s, not %s: correct one of them, and write digests as the hash yields them, not reversed",
			describe(outputs[0]), describe(answer.Output))
	}
	return nil
}

// CheckAnswer has the device find an answer, with its digest as the target. It passes over one
// whose input is not of the length of work.
func (s *Session) CheckAnswer(answer Answer) error {
	const mostLead = 2
	data, nonce, notWork := s.suite.info.Family.Split(answer.Input)
	if notWork != nil {
		return nil
	}
	lead := min(nonce, mostLead)
	o, err := s.search(sdk.Work{
		Data: data, Start: nonce - lead, Count: lead + 1, Target: s.suite.info.DigestOrder.Value(answer.Digest), Setup: answer.Setup,
	})
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(o.solutions, func(found sdk.Solution) bool { return found.Nonce == nonce && answer.matches(found.Output) }) {
		return fmt.Errorf("the device did not return nonce %d with %s", nonce, describe(answer.Output))
	}
	return nil
}
