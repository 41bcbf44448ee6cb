package cli

import (
	"context"

	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

func hashCommand() command {
	var height uint64
	return command{
		name: "hash", synopsis: "-a ALGO [--height H] HEX...",
		summary: "print reference digests",
		details: `Prints the digest of each HEX, one a line. HEX is the bytes as hashed; for the ethash family, the
header hash and then the nonce as 16 big-endian digits.`,
		Sections: []config.Section{config.Algorithm, heightSection(&height)}, TakesArgs: true,
		run: func(ctx context.Context, in *invocation) error { return runHash(ctx, in, height) },
	}
}

func runHash(ctx context.Context, in *invocation, height uint64) error {
	inputs, err := decodeArgs(in.options.Args)
	if err != nil {
		return err
	}
	_, choice, err := in.algorithm(ctx)
	if err != nil {
		return err
	}
	if choice.Family == sdk.Ethash {
		inputs = joinNonces(inputs)
	}
	process, err := client.Start(ctx, choice.Plugin.Command, in.log)
	if err != nil {
		return err
	}
	defer process.Close()
	outputs, err := process.Hash(ctx, choice.Selection, setupAt(height, choice.Family), inputs...)
	if err != nil {
		return err
	}
	var digests table
	for _, output := range outputs {
		digests.add(output.Digest)
	}
	return digests.write(in.Stdout)
}

// joinNonces lets an ethash header hash and its nonce be two arguments.
func joinNonces(inputs [][]byte) [][]byte {
	const nonceSize = 8
	var joined [][]byte
	for _, input := range inputs {
		if last := len(joined) - 1; last >= 0 && len(joined[last]) == sdk.Ethash.DataSize() && len(input) == nonceSize {
			joined[last] = append(joined[last], input...)
		} else {
			joined = append(joined, input)
		}
	}
	return joined
}
