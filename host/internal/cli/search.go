package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/rig"
	"github.com/adit-miner/adit/host/internal/state"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// search holds the search command's own flags.
type search struct {
	target        *sdk.Target
	count         *uint64
	start, height uint64
}

func searchCommand() command {
	var s search
	section := config.Section{Title: config.TitleWork, Define: func(f *config.Flags, _ *config.Options) {
		f.Var(config.Parsed(&s.target, config.Optional(parseTarget)), "target", "the highest winning digest, as a big-endian `HEX` number")
		f.Var(config.Parsed(&s.start, config.Unsigned), "start", "first nonce, `N` in decimal (default 0)")
		f.Var(config.Parsed(&s.count, config.Optional(config.Unsigned)), "count", "search `N` nonces")
	}}
	return command{
		name: "search", synopsis: "-a ALGO [--backend B] [--height H] --target HEX --start N --count N HEX",
		summary: "run the mining kernel over a range of nonces",
		details: `Prints NONCE DIGEST for every winner in the range, in order. HEX is an 80-byte header, whose nonce is
ignored, or an ethash header hash. It runs on the first of the devices that would mine.`,
		Sections: []config.Section{config.Algorithm, section, heightSection(&s.height), config.Devices}, TakesArgs: true,
		run: s.run,
	}
}

func parseTarget(text string) (sdk.Target, error) {
	const size = 2 * len(sdk.Target{})
	digits := hexDigits(text)
	target, err := hex.DecodeString(strings.Repeat("0", max(size-len(digits), 0)) + digits)
	if err != nil || digits == "" || len(digits) > size {
		return sdk.Target{}, errors.New("want a hexadecimal number of up to 64 digits")
	}
	return sdk.Target(target), nil
}

func (s *search) run(ctx context.Context, in *invocation) error {
	if s.target == nil || s.count == nil || len(in.options.Args) != 1 {
		return sdk.Invalidf("a search needs --target, --count and one header")
	}
	data, err := decodeArgs(in.options.Args)
	if err != nil {
		return err
	}
	plugins, choice, err := in.algorithm(ctx)
	if err != nil {
		return err
	}
	work := sdk.Work{Data: data[0], Start: s.start, Count: *s.count, Target: *s.target, Setup: setupAt(s.height, choice.Family)}
	if err := errors.Join(requireProofOfWork(choice), choice.Family.CheckWork(work)); err != nil {
		return err
	}
	inventory, err := in.devices(ctx, plugins, []catalog.Choice{choice}, in.deviceRequest())
	if err != nil {
		return err
	}
	devices, err := inventory.Select(in.deviceRequest(), choice.Info, in.warnOnce)
	if err != nil {
		return err
	}
	chosen, shown := devices[0], time.Now()
	var lines []byte
	return rig.Search(ctx, rig.SearchConfig{
		Algorithm: rigAlgorithm(choice), Device: rigDevice(chosen, in.options), Work: work, Log: in.log,
		OnProgress: func(progress client.Progress) {
			if time.Since(shown) >= progressInterval {
				shown = time.Now()
				logProgress(in.log, state.Device{Index: chosen.Index, Device: chosen.Preferred(), Progress: state.Progress(progress)})
			}
		},
	}, func(solutions []sdk.Solution) error {
		lines = lines[:0]
		for _, solution := range solutions {
			lines = append(strconv.AppendUint(lines, solution.Nonce, 10), ' ')
			lines = append(hex.AppendEncode(lines, solution.Digest[:]), '\n')
		}
		_, err := in.Stdout.Write(lines)
		return err
	})
}
