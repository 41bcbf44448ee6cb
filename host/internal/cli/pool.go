package cli

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/config"
	"github.com/adit-miner/adit/host/internal/pool"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/sdk"
)

const (
	demoAlgorithm = "scrypt"
	demoLength    = 30 * time.Second
	// referencePatience lets the reference build an ethash cache for the first share.
	referencePatience = 30 * time.Second
	builtInTitle      = "The built-in pool"
)

// builtInPool holds the flags that demo and pool share.
type builtInPool struct{ pool.Config }

func (b *builtInPool) section() config.Section {
	return config.Section{Title: builtInTitle, Define: func(f *config.Flags, _ *config.Options) {
		f.Var(config.Parsed(&b.Difficulty, config.Positive), "difficulty", "fix the share difficulty at `D` (default: about a share a second)")
		f.Var(config.Parsed(&b.BlockInterval, config.Duration("s", pool.MinBlockInterval)), "block-interval", "`SECONDS` between blocks (default 20)")
		f.Var(config.Parsed(&b.Seed, parseSeed), "seed", "the ethash family's seed hash in `HEX`, which picks the dataset (default: epoch 0's)")
	}}
}

func parseSeed(text string) ([32]byte, error) {
	seed, err := hex.DecodeString(hexDigits(text))
	if err != nil || len(seed) != 32 {
		return [32]byte{}, errors.New("want 64 hexadecimal digits, as a pool or a node gives them")
	}
	return [32]byte(seed), nil
}

// checkSeed asks the reference, since only the plugin knows which seeds have an epoch.
func (b *builtInPool) checkSeed(ctx context.Context) error {
	if b.Seed == [32]byte{} {
		return nil
	}
	if b.Algorithm.Family != sdk.Ethash {
		return sdk.Invalidf("--seed is for the ethash family, and %s is of another", b.Algorithm.Name())
	}
	b.Log.Info("preparing the seed's epoch", "seed", hex.EncodeToString(b.Seed[:]))
	_, err := b.Hash(ctx, sdk.Setup{Seed: b.Seed[:]}, sdk.Ethash.Input(make([]byte, 32), 0))
	return err
}

// serve runs the pool while during does. The context of that ends if the pool fails.
func (b *builtInPool) serve(ctx context.Context, in *invocation, choice catalog.Choice, listener net.Listener, during func(context.Context) error) (pool.Stats, error) {
	b.Algorithm, b.Log = choice.Info, in.log.Named("pool")
	reference := rigAlgorithm(choice).NewReference(referencePatience, b.Log)
	defer reference.Hold()()
	b.Hash = func(ctx context.Context, setup sdk.Setup, input []byte) (sdk.Output, error) {
		outputs, err := reference.Hash(ctx, setup, input)
		if err != nil {
			return sdk.Output{}, err
		}
		return outputs[0], nil
	}
	// After a signal the run ends in the usual way, with its totals.
	if err := b.checkSeed(ctx); err != nil && ctx.Err() == nil {
		return pool.Stats{}, err
	}
	server, err := pool.New(b.Config)
	if err != nil {
		return pool.Stats{}, err
	}
	// The pool outlasts a signal, to answer the rig's last shares.
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() {
		err := server.Serve(serving, listener)
		stop()
		served <- err
	}()
	err = during(ctx)
	stopServing()
	err = errors.Join(err, <-served)
	return server.Stats(), err
}

func demoCommand() command {
	var builtIn builtInPool
	return command{
		name: "demo", synopsis: "[-a ALGO] [mining flags]",
		summary:  "mine against the built-in pool, which earns nothing",
		details:  "Starts a pool on loopback and mines scrypt, or ALGO, against it for 30 s. It earns nothing.",
		Sections: append(slices.Clone(config.Running), builtIn.section()),
		run:      builtIn.runDemo,
	}
}

func (b *builtInPool) runDemo(ctx context.Context, in *invocation) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	own := config.Pool{Algorithm: cmp.Or(in.options.Algorithm, demoAlgorithm), Params: in.options.Params, Devices: in.options.Devices}
	if own.Source, err = source.ParseURL("demo@" + listener.Addr().String()); err != nil {
		return err
	}
	// A reload would bring the config file's pools, and the demo keeps to its own.
	in.options.Pools, in.options.File = []config.Pool{own}, ""
	p, err := in.plan(ctx, in.options)
	if err != nil {
		return err
	}
	s, err := in.newSession(p)
	if err != nil {
		return err
	}
	in.log.Warn("this demo earns nothing: it mines against a pool of its own, on this machine")
	_, err = b.serve(ctx, in, p.choices[0], listener, func(ctx context.Context) error { return s.run(ctx, in.options.Limit(demoLength)) })
	return err
}

func poolCommand() command {
	var builtIn builtInPool
	address := "127.0.0.1:3333"
	listen := config.Section{Title: builtInTitle, Define: func(f *config.Flags, _ *config.Options) {
		f.Var(config.Parsed(&address, config.ListenAddress), "listen", "serve on `HOST:PORT`; a bare port is on loopback (default "+address+")")
	}}
	return command{
		name: "pool", synopsis: "-a ALGO [--listen HOST:PORT]",
		summary: "run the built-in pool alone",
		details: "Serves Stratum to any miner with any login, and checks every share. Its blocks belong to no chain.",
		Sections: []config.Section{
			config.Algorithm, listen, builtIn.section(),
			config.TimeLimit("stop after this many `SECONDS`"), config.JSON("print the totals as one JSON object at exit"),
		},
		run: func(ctx context.Context, in *invocation) error { return builtIn.runAlone(ctx, in, address) },
	}
}

func (b *builtInPool) runAlone(ctx context.Context, in *invocation, address string) error {
	_, choice, err := in.algorithm(ctx)
	if err != nil {
		return err
	}
	if err := requireProofOfWork(choice); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	stats, err := b.serve(ctx, in, choice, listener, func(ctx context.Context) error {
		in.log.Info("the built-in pool is listening", "url", "stratum+tcp://"+listener.Addr().String(), "algorithm", choice.Label())
		var limit <-chan time.Time
		if in.options.Limit(0) > 0 {
			limit = time.After(in.options.Limit(0))
		}
		select {
		case <-ctx.Done():
		case <-limit:
		}
		return nil
	})
	if err != nil {
		return err
	}
	t := table{{"CONNECTIONS", "BLOCKS", "ACCEPTED", "REJECTED", "STALE", "DUPLICATE"}}
	t.add(stats.Connections, stats.Blocks, stats.Accepted, stats.Rejected, stats.Stale, stats.Duplicate)
	return in.print(stats, t)
}
