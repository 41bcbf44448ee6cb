package cli

import (
	"encoding/hex"
	"strings"

	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/sdk"
)

func heightSection(height *uint64) config.Section {
	return config.Section{Title: config.TitleWork, Define: func(f *config.Flags, _ *config.Options) {
		f.Var(config.Parsed(height, config.Unsigned), "height", "block height `H`, which picks the ethash family's dataset (default 0)")
	}}
}

// setupAt leaves the seed to the plugin, which alone knows how long an epoch is.
func setupAt(height uint64, family sdk.Family) sdk.Setup {
	if family != sdk.Ethash {
		return sdk.Setup{}
	}
	return sdk.Setup{Height: height, HasHeight: true}
}

func hexDigits(text string) string {
	return strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x")
}

func decodeArgs(args []string) ([][]byte, error) {
	if len(args) == 0 {
		return nil, sdk.Invalidf("give the bytes to hash, in hexadecimal")
	}
	decoded := make([][]byte, len(args))
	for i, arg := range args {
		var err error
		if decoded[i], err = hex.DecodeString(hexDigits(arg)); err != nil {
			return nil, sdk.Invalidf("%.40q is not an even number of hexadecimal digits", arg)
		}
	}
	return decoded, nil
}
