package rig

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

// Solutions are sorted a piece at a time. A piece is expected to hold at most searchSolutions,
// which bounds the memory, and has at most searchNonces, so that they appear as they are found.
const (
	searchSolutions = 1 << 14
	searchNonces    = 1 << 32
)

// SearchConfig says what to search.
type SearchConfig struct {
	Algorithm Algorithm
	Device    Device
	Work      sdk.Work
	// Log may be nil.
	Log hclog.Logger
}

// Search runs the mining kernel, untuned, over a range, and passes found every solution in the
// order of their nonces. It shows what the kernel does, so the reference is not consulted.
func Search(ctx context.Context, config SearchConfig, found func(sdk.Solution) error) error {
	config.Log = cmp.Or(config.Log, hclog.NewNullLogger())
	work := config.Work
	if err := config.Algorithm.Info.Family.CheckWork(work); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	process, err := client.Start(ctx, config.Algorithm.Command, config.Log)
	if err != nil {
		return err
	}
	defer func() {
		cancel()
		process.Close()
	}()
	stream, err := openUntuned(ctx, process, config)
	if err != nil {
		return err
	}

	size := uint64(min(searchSolutions*work.Target.HashesPerSolution(), searchNonces))
	for id := uint64(1); work.Count > 0; id++ {
		piece := work.Slice(0, min(size, work.Count))
		work = work.Slice(piece.Count, work.Count-piece.Count)
		solutions, err := stream.Search(client.Assignment{ID: id, Work: piece})
		if err != nil {
			return err
		}
		for i, solution := range solutions {
			if !piece.Contains(solution.Nonce) || i > 0 && solution.Nonce == solutions[i-1].Nonce ||
				!piece.Target.MetBy(solution.Digest, config.Algorithm.Info.DigestOrder) {
				return fmt.Errorf("the plugin returned nonce %d, which is out of range, repeated or no winner", solution.Nonce)
			}
			if err := found(solution); err != nil {
				return err
			}
		}
	}
	return nil
}

// openUntuned returns a stream on the first back end that opens the device.
func openUntuned(ctx context.Context, process *client.Client, config SearchConfig) (*client.Stream, error) {
	views, err := config.Device.ViewsFor(config.Algorithm.Info)
	for i, view := range views {
		if i > 0 {
			config.Log.Warn("the device did not open on "+views[i-1].Backend+"; using "+view.Backend, "error", err)
		}
		options := config.Algorithm.MineOptions(view, config.Device.Threads)
		options.SkipTuning = true
		var stream *client.Stream
		for stream, err = process.Mine(ctx, options); err == nil; {
			var event client.Event
			if event, err = stream.Recv(); event == (client.Ready{}) {
				return stream, nil
			}
		}
	}
	return nil, err
}
