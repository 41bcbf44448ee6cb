package conformance

import (
	"context"
	"encoding/binary"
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

// Searchable reports whether a device can be given the answer's input as work.
func (s *Suite) Searchable(answer Answer) bool {
	return len(answer.Input) == len(s.info.Family.Input(s.info.KnownAnswer.Data, 0))
}

// CheckAnswer has the device find a searchable answer, with its digest as the target.
func (s *Session) CheckAnswer(answer Answer) error {
	const mostLead = 2
	family := s.suite.info.Family
	data, nonce := answer.Input[:family.DataSize()], binary.BigEndian.Uint64(answer.Input[len(answer.Input)-8:])
	if family == sdk.Header {
		nonce = uint64(binary.LittleEndian.Uint32(answer.Input[sdk.NonceOffset:]))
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
