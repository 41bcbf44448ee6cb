package sdk

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// Serve is the whole of a plugin's main function. It returns when the host is done with it.
//
// Started by hand with --debug, as under a debugger, the plugin waits for hosts to attach.
func Serve(p Plugin) {
	if slices.Contains(os.Args[1:], "--debug") {
		exitOn(serveForDebugging(p))
		return
	}
	// go-plugin relays JSON lines on standard error to the host's log, at their own level.
	log := hclog.New(&hclog.LoggerOptions{Level: hclog.Debug, Output: os.Stderr, JSONFormat: true})
	config, err := serveConfig(p, log)
	exitOn(err)
	if os.Getenv(pluginpb.Handshake.MagicCookieKey) != "" {
		go exitWithHost()
	}
	plugin.Serve(config)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func serveForDebugging(p Plugin) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	address, err := ServeAttachable(ctx, p, hclog.New(&hclog.LoggerOptions{Level: hclog.Debug}))
	if err != nil {
		return err
	}
	fmt.Printf("%s is waiting. Attach to it with, for example:\n\tadit plugin test --attach %s:%s\n", p.Name, address.Addr.Network(), address.Addr)
	<-ctx.Done()
	if address.Addr.Network() == "unix" {
		_ = os.Remove(address.Addr.String()) // go-plugin would too, if the process lived long enough
	}
	return nil
}

// exitWithHost relies on the host holding the other end of standard input, which the system
// closes however the host ends.
func exitWithHost() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(0)
}

// ServeAttachable serves the plugin from the calling process until ctx ends, and returns the
// address that a host attaches to. It is for tests and debuggers.
func ServeAttachable(ctx context.Context, p Plugin, log hclog.Logger) (*plugin.ReattachConfig, error) {
	config, err := serveConfig(p, log)
	if err != nil {
		return nil, err
	}
	// go-plugin would log the orderly end of its listener as an error.
	config.Logger = hclog.NewNullLogger()
	address := make(chan *plugin.ReattachConfig, 1)
	stopped := make(chan struct{})
	config.Test = &plugin.ServeTestConfig{Context: ctx, ReattachConfigCh: address, CloseCh: stopped}
	go plugin.Serve(config)
	select {
	case reattach := <-address:
		return reattach, nil
	case <-stopped:
		return nil, errors.New("the plugin could not open its socket")
	}
}

func serveConfig(p Plugin, log hclog.Logger) (*plugin.ServeConfig, error) {
	p, err := completePlugin(p)
	if err != nil {
		return nil, err
	}
	return &plugin.ServeConfig{
		HandshakeConfig:  pluginpb.Handshake,
		VersionedPlugins: pluginpb.PluginSets(&server{plugin: p, log: log}),
		// go-plugin's own debugging lines say nothing of the plugin.
		Logger: hclog.New(&hclog.LoggerOptions{Level: hclog.Warn, JSONFormat: true}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options,
				grpc.MaxRecvMsgSize(pluginpb.MaxMessageSize),
				// A fixed window also spares both sides the pings that would size it.
				grpc.StaticStreamWindowSize(pluginpb.StreamWindow),
			)...)
		},
	}, nil
}
