package conformance

import (
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/adit-miner/adit/sdk"
	"github.com/adit-miner/adit/sdk/cpu"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// TestMain lets the test binary stand in for a plugin with the fault that its argument names.
func TestMain(m *testing.M) {
	if os.Getenv(pluginpb.Handshake.MagicCookieKey) == "" {
		os.Exit(m.Run())
	}
	f := fault(os.Args[1])
	switch f {
	case "prints":
		_, _ = os.Stdout.WriteString("hello\n")
	case "inflates counts", "ignores preemption", "drops solutions at the limit", "sends empty reports":
		f.serveThroughProxy()
	}
	sdk.Serve(f.plugin())
	if f == "lingers" {
		time.Sleep(time.Hour)
	}
}

type fault string

var header = make([]byte, sdk.HeaderSize)

func (f fault) info() sdk.Info {
	info := sdk.Info{
		Names: []string{"faulty"}, Family: sdk.Header, DigestOrder: sdk.LittleEndian, BackendNames: []string{sdk.CPU},
		KnownAnswer: sdk.KnownAnswer{Data: header, Digest: sha256.Sum256(header)},
	}
	if f == "reverses its answer" {
		slices.Reverse(info.KnownAnswer.Digest[:])
	}
	return info
}

func (f fault) plugin() sdk.Plugin {
	backend := cpu.Custom(func(ctx context.Context, env sdk.Env, request cpu.Request) (sdk.Searcher, error) {
		sound, err := cpu.OpenReference(ctx, env, request)
		return faultySearcher{sound, f}, err
	})
	return sdk.Plugin{Name: "faulty", Algorithms: []sdk.Algorithm{{Info: f.info(), Reference: sdk.Plain(sha256.Sum256), Backends: []sdk.Backend{backend}}}}
}

type faultySearcher struct {
	sdk.Searcher
	fault fault
}

func (s faultySearcher) Shape() sdk.Shape {
	if s.fault == "claims speed" {
		return sdk.Shape{Lanes: 1, Granule: 1 << 24}
	}
	return sdk.Shape{Lanes: 1, Granule: 64}
}

func (s faultySearcher) Close() error {
	if s.fault == "cannot close" {
		return errors.New("stuck")
	}
	return nil
}

func (s faultySearcher) Search(lane int, batch sdk.Work) ([]sdk.Solution, error) {
	if slices.Equal(batch.Data, header) && !slices.Contains([]fault{"finds nothing", "has another hash", "never lets the target win"}, s.fault) {
		return s.Searcher.Search(lane, batch) // the SDK's own test must not catch the fault first
	}
	solutions, err := s.Searcher.Search(lane, s.distort(batch))
	switch s.fault {
	case "finds nothing":
		return nil, nil
	case "repeats":
		solutions = append(solutions, solutions...)
	case "reverses digests":
		slices.Reverse(solutions[0].Digest[:])
	case "wants less than the target", "never lets the target win":
		solutions = slices.DeleteFunc(solutions, func(s sdk.Solution) bool { return sdk.LittleEndian.Value(s.Digest) == batch.Target })
	case "has room for 40":
		solutions = solutions[:min(len(solutions), 40)]
	case "misses rare winners":
		solutions = slices.DeleteFunc(solutions, func(s sdk.Solution) bool { return batch.Target != everything && s.Nonce > 100 && s.Nonce%8 == 0 })
	}
	return solutions, err
}

// distort returns the batch that is really searched.
func (s faultySearcher) distort(batch sdk.Work) sdk.Work {
	switch s.fault {
	case "has another hash":
		batch.Data = append([]byte{1}, batch.Data[1:]...)
	case "rounds up":
		batch.Count = (batch.Count + 7) / 8 * 8
	case "rounds down":
		batch.Count -= batch.Count % 8
	case "stops short of the last nonce":
		batch.Count = min(batch.Count, math.MaxUint32-batch.Start)
	case "compares one word":
		copy(batch.Target[4:], everything[4:])
	case "claims speed":
		const honest = 2 * floodCount
		return batch.Slice(batch.Count-min(batch.Count, honest), min(batch.Count, honest))
	case "has long batches":
		if batch.Start == 0 && batch.Target == (sdk.Target{}) || batch.Start > 100 && batch.Start < 1<<20 {
			time.Sleep(4 * interruptLimit)
		}
	case "hangs":
		time.Sleep(time.Hour)
	case "crashes":
		panic("out of bounds")
	}
	return batch
}

// proxy stands for a plugin that is written without the SDK, and so can break the protocol itself.
type proxy struct {
	pluginpb.UnimplementedPluginServer
	sound pluginpb.PluginClient
	fault fault
}

func (f fault) serveThroughProxy() {
	ctx, stop := context.WithCancel(context.Background())
	address, err := sdk.ServeAttachable(ctx, f.plugin(), hclog.NewNullLogger())
	if err != nil {
		panic(err)
	}
	target := address.Addr.String()
	if address.Addr.Network() == "unix" {
		target = "unix:" + target
	}
	connection, err := grpc.NewClient(target, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err == nil { // Connect now, before the host removes the socket's folder.
		_, err = pluginpb.NewPluginClient(connection).Describe(ctx, &pluginpb.DescribeRequest{})
	}
	if err != nil {
		panic(err)
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  pluginpb.Handshake,
		VersionedPlugins: pluginpb.PluginSets(&proxy{sound: pluginpb.NewPluginClient(connection), fault: f}),
		GRPCServer:       plugin.DefaultGRPCServer,
	})
	stop()
	os.Exit(0)
}

func (p *proxy) ListDevices(ctx context.Context, selection *pluginpb.Selection) (*pluginpb.Inventory, error) {
	return p.sound.ListDevices(ctx, selection)
}

func (p *proxy) Hash(ctx context.Context, request *pluginpb.HashRequest) (*pluginpb.HashResponse, error) {
	return p.sound.Hash(ctx, request)
}

func (p *proxy) Mine(host pluginpb.Plugin_MineServer) error {
	device, err := p.sound.Mine(host.Context())
	if err != nil {
		return err
	}
	var limit atomic.Uint64
	var passed uint64
	go func() {
		for command, err := host.Recv(); err == nil; command, err = host.Recv() {
			if assign := command.GetAssign(); assign.GetSolutionLimit() > 0 && p.fault == "drops solutions at the limit" {
				limit.Store(assign.SolutionLimit)
			} else if p.fault != "ignores preemption" || !command.GetAssign().GetPreempt() {
				_ = device.Send(command)
			}
		}
	}()
	for {
		event, err := device.Recv()
		for p.fault == "sends empty reports" && event.GetReport() != nil && err == nil {
			time.Sleep(100 * time.Millisecond)
			err = host.Send(&pluginpb.Event{Event: &pluginpb.Event_Report{Report: &pluginpb.Report{WorkId: event.GetReport().WorkId}}})
		}
		if report := event.GetReport(); report != nil && p.fault == "inflates counts" {
			report.Hashes *= 2
		} else if report != nil && p.fault == "drops solutions at the limit" {
			report.Solutions = report.Solutions[:min(uint64(len(report.Solutions)), limit.Load()-passed)]
			passed += uint64(len(report.Solutions))
		}
		if err == nil {
			err = host.Send(event)
		}
		if err != nil {
			return err
		}
	}
}
