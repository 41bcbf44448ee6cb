package sdk

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// maxHashWorkers bounds the memory of a reference that needs much of it for each hash.
const maxHashWorkers = 16

// server answers the host's calls.
type server struct {
	pluginpb.UnimplementedPluginServer
	plugin Plugin
	log    hclog.Logger
}

func (s *server) Describe(context.Context, *pluginpb.DescribeRequest) (*pluginpb.Description, error) {
	description := &pluginpb.Description{Name: s.plugin.Name, Version: s.plugin.Version}
	for _, algorithm := range s.plugin.Algorithms {
		description.Algorithms = append(description.Algorithms, infoToProto(algorithm.Info))
	}
	return description, nil
}

func (s *server) Resolve(_ context.Context, selection *pluginpb.Selection) (*pluginpb.Resolution, error) {
	algorithm, env, err := s.choose(selection)
	if err != nil {
		return nil, toStatus(err)
	}
	resolution := &pluginpb.Resolution{Params: env.Params}
	if algorithm.BenchmarkWeight != nil {
		resolution.BenchmarkWeight = algorithm.BenchmarkWeight(env.Params)
	}
	return resolution, nil
}

func (s *server) ListDevices(_ context.Context, selection *pluginpb.Selection) (*pluginpb.Inventory, error) {
	algorithm, _, err := s.choose(selection)
	if err != nil {
		return nil, toStatus(err)
	}
	inventory := &pluginpb.Inventory{Unavailable: map[string]string{}}
	for _, backend := range algorithm.Backends {
		if wanted := selection.GetBackend(); wanted != "" && wanted != backend.Name() {
			continue
		}
		devices, err := backend.Devices()
		if err != nil {
			inventory.Unavailable[backend.Name()] = err.Error()
		}
		for _, device := range devices {
			device.Backend = backend.Name()
			inventory.Devices = append(inventory.Devices, deviceToProto(device))
		}
	}
	return inventory, nil
}

func (s *server) Hash(ctx context.Context, request *pluginpb.HashRequest) (*pluginpb.HashResponse, error) {
	algorithm, env, err := s.choose(request.GetSelection())
	if err != nil {
		return nil, toStatus(err)
	}
	hash, err := algorithm.Reference(ctx, env, setupFromProto(request.GetSetup()))
	if err != nil {
		return nil, toStatus(err)
	}
	outputs := make([]*pluginpb.Output, len(request.GetInputs()))
	workers := min(len(outputs), runtime.GOMAXPROCS(0), maxHashWorkers)
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	// An errgroup's wait would end on a panic, and an empty answer could then hide the crash.
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(outputs) && ctx.Err() == nil; i += workers {
				output, err := hash(request.GetInputs()[i])
				if err != nil {
					fail(err)
					return
				}
				outputs[i] = outputToProto(output)
			}
		})
	}
	group.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, toStatus(err)
	}
	return &pluginpb.HashResponse{Outputs: outputs}, nil
}

func (s *server) Mine(stream pluginpb.Plugin_MineServer) error {
	command, err := stream.Recv()
	if err != nil {
		return err
	}
	open := command.GetOpen()
	if open == nil {
		return toStatus(Invalidf("the first command must be Open"))
	}
	algorithm, env, err := s.choose(open.GetSelection())
	if err != nil {
		return toStatus(err)
	}
	return toStatus(mine(stream, algorithm, env, open))
}

// choose finds the selected algorithm and checks its parameters.
func (s *server) choose(selection *pluginpb.Selection) (Algorithm, Env, error) {
	for _, algorithm := range s.plugin.Algorithms {
		if slices.Contains(algorithm.Names, selection.GetAlgorithm()) {
			params, err := resolveParams(algorithm.Parameters, selection.GetParams())
			env := Env{Params: params, CacheDir: selection.GetCacheDir(), Log: s.log, Progress: func(string, uint64, uint64) {}}
			return algorithm, env, err
		}
	}
	return Algorithm{}, Env{}, Invalidf("plugin %s has no algorithm %q", s.plugin.Name, selection.GetAlgorithm())
}

func toStatus(err error) error {
	if errors.Is(err, ErrInvalid) {
		return status.Error(codes.InvalidArgument, err.Error())
	}
	return err
}
