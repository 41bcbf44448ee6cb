package cabi

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/internal/dl"
)

// info reads the description. The SDK checks the rest of it, as it does a Go plugin's.
func (l *library) info() (sdk.Info, error) {
	d := l.description
	for _, p := range list(d.parameters, func(p cParameter) bool { return p.name == nil }) {
		l.parameters = append(l.parameters, sdk.Parameter{
			Name:    dl.GoString(p.name),
			Summary: dl.GoString(p.summary),
			Default: strconv.Itoa(int(p.defaultValue)),
			Parse:   sdk.IntegerIn(int(p.least), int(p.most)),
		})
	}
	info := sdk.Info{
		Names:                []string{dl.GoString(d.name)},
		Summary:              dl.GoString(d.summary),
		Family:               cmp.Or(sdk.Family(dl.GoString(d.family)), sdk.Header),
		DigestOrder:          sdk.ByteOrder(dl.GoString(d.digestOrder)),
		CoinbaseHash:         sdk.CoinbaseHash(dl.GoString(d.coinbaseHash)),
		DifficultyMultiplier: d.difficultyMultiplier,
		Parameters:           l.parameters,
	}
	err := info.Family.Validate()
	switch room := len(cOutput{}.extra); {
	case err != nil:
	case len(l.parameters) > maxParameters:
		err = fmt.Errorf("it has %d parameters, and the most is %d", len(l.parameters), maxParameters)
	case int(d.extraSize) > room:
		err = fmt.Errorf("extra_size is %d, and the most is %d", d.extraSize, room)
	default:
		info.KnownAnswer, err = knownAnswer(d, info.Family)
	}
	return info, err
}

func knownAnswer(d cDescription, family sdk.Family) (sdk.KnownAnswer, error) {
	input, inputErr := decodeField("known_input", d.knownInput)
	digest, digestErr := decodeField("known_digest", d.knownDigest)
	seed, seedErr := decodeField("known_seed", d.knownSeed)
	if err := cmp.Or(inputErr, digestErr, seedErr); err != nil {
		return sdk.KnownAnswer{}, err
	}
	if len(digest) != len(sdk.Digest{}) {
		return sdk.KnownAnswer{}, fmt.Errorf("known_digest has %d bytes, not %d", len(digest), len(sdk.Digest{}))
	}
	data, nonce, err := family.Split(input)
	if err != nil {
		return sdk.KnownAnswer{}, fmt.Errorf("known_input: %w", err)
	}
	return sdk.KnownAnswer{Setup: sdk.Setup{Seed: seed}, Data: data, Nonce: nonce, Digest: sdk.Digest(digest)}, nil
}

func decodeField(name string, digits *byte) ([]byte, error) {
	decoded, err := hex.DecodeString(dl.GoString(digits))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return decoded, nil
}
