package rig

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/supervisor"
	"github.com/adit-miner/adit/host/internal/verify"
	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/client"
)

const (
	// Solutions are sorted a piece at a time. A piece is expected to hold at most searchSolutions,
	// which bounds the memory. It starts large enough to fill any device, and grows while it takes
	// less than searchPieceTime, so that solutions appear soon after they are found.
	searchSolutions  = 1 << 14
	firstSearchPiece = 1 << 20
	searchPieceTime  = time.Second
	// The reference may be a million times slower than the device. It is given confirmTime, and a
	// confirmFraction'th of the search's time.
	confirmTime     = 250 * time.Millisecond
	confirmFraction = 10
	// searchPatience is more than mining has, because a search gets no second try.
	searchPatience = 2 * time.Minute
)

// SearchConfig says what to search.
type SearchConfig struct {
	Algorithm Algorithm
	Device    Device
	Work      sdk.Work
	// OnProgress, which may be nil, is shown how a slow step advances.
	OnProgress func(client.Progress)
	// Log may be nil.
	Log hclog.Logger
}

// Search runs the mining kernel, untuned, over a range, and passes found all its solutions in the
// order of their nonces. It fails on one that the reference disputes. That is asked about them all
// if they are few, and otherwise about a random sample.
func Search(ctx context.Context, config SearchConfig, found func([]sdk.Solution) error) error {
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

	reference := config.Algorithm.NewReference(supervisor.DefaultTiming.Stall, config.Log)
	defer reference.Hold()()
	audit := audit{info: config.Algorithm.Info, reference: reference, began: time.Now()}
	mostNonces := searchSolutions * work.Target.HashesPerSolution()
	size := float64(firstSearchPiece)
	for id := uint64(1); work.Count > 0; id++ {
		size = min(size, mostNonces)
		piece := work.Slice(0, min(uint64(size), work.Count))
		work = work.Slice(piece.Count, work.Count-piece.Count)
		began := time.Now()
		solutions, err := stream.Search(client.Assignment{ID: id, Work: piece})
		if err != nil {
			return err
		}
		if time.Since(began) < searchPieceTime {
			size *= 2
		}
		if err := audit.check(ctx, piece, solutions); err != nil {
			return err
		}
		if err := found(solutions); err != nil {
			return err
		}
	}
	return nil
}

// audit checks the solutions of one search.
type audit struct {
	info      sdk.Info
	reference *verify.Reference
	began     time.Time
	// spent is the time that the reference has taken.
	spent time.Duration
}

func (a *audit) check(ctx context.Context, piece sdk.Work, solutions []sdk.Solution) error {
	for i, solution := range solutions {
		if !piece.Contains(solution.Nonce) || i > 0 && solution.Nonce == solutions[i-1].Nonce ||
			!piece.Target.MetBy(solution.Digest, a.info.DigestOrder) {
			return fmt.Errorf("the plugin returned nonce %d, which is out of range, repeated or no winner", solution.Nonce)
		}
	}
	unconfirmed := rand.Perm(len(solutions))
	for size := 1; len(unconfirmed) > 0 && a.spent < confirmTime+time.Since(a.began)/confirmFraction; size *= 2 {
		sample := unconfirmed[:min(size, len(unconfirmed))]
		unconfirmed = unconfirmed[len(sample):]
		inputs := make([][]byte, len(sample))
		for i, at := range sample {
			inputs[i] = a.info.Family.Input(piece.Data, solutions[at].Nonce)
		}
		outputs, err := a.hash(ctx, piece.Setup, inputs)
		if err != nil {
			return err
		}
		for i, at := range sample {
			if !solutions[at].Equal(outputs[i]) {
				return fmt.Errorf("the plugin returned nonce %d, for which the reference gives another result", solutions[at].Nonce)
			}
		}
	}
	return nil
}

func (a *audit) hash(ctx context.Context, setup sdk.Setup, inputs [][]byte) ([]sdk.Output, error) {
	if a.spent == 0 { // The reference's start and set-up are not counted.
		if _, err := a.reference.Hash(ctx, setup); err != nil {
			return nil, err
		}
	}
	began := time.Now()
	outputs, err := a.reference.Hash(ctx, setup, inputs...)
	a.spent += time.Since(began)
	return outputs, err
}

// openUntuned returns a stream on the first back end that opens the device.
func openUntuned(ctx context.Context, process *client.Client, config SearchConfig) (*client.Stream, error) {
	views, err := config.Device.ViewsFor(config.Algorithm.Info)
	for i, view := range views {
		if i > 0 {
			config.Log.Warn("the device did not open on "+views[i-1].Backend+"; using "+view.Backend, "error", err)
		}
		options := config.Algorithm.MineOptions(view, config.Device.Threads)
		options.SkipTuning, options.Nonces = true, config.Work.Count
		options.Patience, options.OnProgress = searchPatience, config.OnProgress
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
