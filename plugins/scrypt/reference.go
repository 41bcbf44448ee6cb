package scrypt

import (
	"context"

	"golang.org/x/crypto/scrypt"

	"github.com/adit-miner/adit/sdk"
)

// reference hashes the header as both password and salt.
func reference(_ context.Context, env sdk.Env, _ sdk.Setup) (sdk.HashFunc, error) {
	n := cost(env.Params)
	return func(header []byte) (sdk.Output, error) {
		key, err := scrypt.Key(header, header, n, 1, 1, len(sdk.Digest{}))
		if err != nil {
			return sdk.Output{}, err
		}
		return sdk.Output{Digest: sdk.Digest(key)}, nil
	}, nil
}
