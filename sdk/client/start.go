package client

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"github.com/adit-miner/adit/sdk"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

const (
	// defaultStartTimeout is generous: a healthy plugin answers in about 10 ms.
	defaultStartTimeout = 10 * time.Second
	// stopGrace is how long a plugin has to end by itself before it is killed.
	stopGrace = time.Second
	// longestTempDir leaves room for go-plugin's names in a socket's path, which may have 103 bytes.
	longestTempDir = 64
)

// Command is the program that serves a plugin.
type Command struct {
	Path string
	Args []string
	// Env is added to the allowed part of this process's environment.
	Env []string
	// Name, if set, stands for the plugin in the error that reports its death.
	Name string
	// Attach, if set, is the address that a plugin started with --debug has printed. Nothing is run.
	Attach string
}

// Client is a connection to one plugin process. It is safe for concurrent use.
type Client struct {
	rpc        pluginpb.PluginClient
	connection *plugin.Client
	// process is nil for a plugin that was attached to.
	process   *process
	closeOnce sync.Once
}

// Start runs a plugin and connects to it. ctx limits only the start; the process lives until
// [Client.Close] or the end of this one. The plugin's log lines go to log, which may be nil.
func Start(ctx context.Context, command Command, log hclog.Logger) (*Client, error) {
	if command.Attach != "" {
		return attachTo(command.Attach, log)
	}
	process := newProcess(command)
	config := clientConfig(log)
	config.SkipHostEnv = true
	config.StartTimeout = defaultStartTimeout
	config.Stderr = &process.lastWords
	// Windows has loopback TCP, which any local user can reach, in place of a private socket.
	config.AutoMTLS = runtime.GOOS == "windows"
	if runtime.GOOS != "windows" && len(os.TempDir()) > longestTempDir {
		config.UnixSocketConfig = &plugin.UnixSocketConfig{TempDir: "/tmp"}
	}
	config.RunnerFunc = func(_ hclog.Logger, handshake *exec.Cmd, socketDir string) (runner.Runner, error) {
		process.cmd.Env = append(process.cmd.Env, handshake.Env...)
		process.socketDir = socketDir
		return process, nil
	}

	c := &Client{connection: plugin.NewClient(config), process: process}
	defer context.AfterFunc(ctx, process.kill)()
	// The connection outlives its socket's name, which nobody could remove after the host is killed.
	defer func() { _ = os.RemoveAll(process.socketDir) }()
	if err := c.connect(); err != nil {
		c.Close()
		return nil, process.startError(ctx, err)
	}
	return c, nil
}

// Attach connects to a plugin that is already running, and that Close leaves running.
func Attach(address *plugin.ReattachConfig, log hclog.Logger) (*Client, error) {
	config := clientConfig(log)
	config.Reattach = address
	// go-plugin does not negotiate a version when it attaches.
	config.Plugins = config.VersionedPlugins[pluginpb.ProtocolVersion]
	c := &Client{connection: plugin.NewClient(config)}
	if err := c.connect(); err != nil {
		return nil, fmt.Errorf("attaching to the plugin: %w", err)
	}
	return c, nil
}

// InProcess serves a plugin from this process, over real RPC, until ctx ends. It is for tests.
func InProcess(ctx context.Context, p sdk.Plugin, log hclog.Logger) (*Client, error) {
	address, err := sdk.ServeAttachable(ctx, p, relayLog(log))
	if err != nil {
		return nil, err
	}
	return Attach(address, log)
}

func clientConfig(log hclog.Logger) *plugin.ClientConfig {
	return &plugin.ClientConfig{
		HandshakeConfig:  pluginpb.Handshake,
		VersionedPlugins: pluginpb.PluginSets(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Logger:           quietLogger{relayLog(log)},
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithIdleTimeout(0), // there is no connecting again
			grpc.WithStaticStreamWindowSize(pluginpb.StreamWindow),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(pluginpb.MaxMessageSize)),
		},
	}
}

func relayLog(log hclog.Logger) hclog.Logger { return cmp.Or(log, hclog.NewNullLogger()) }

func (c *Client) connect() error {
	protocol, err := c.connection.Client()
	if err != nil {
		return err
	}
	service, err := protocol.Dispense(pluginpb.PluginName)
	if err != nil {
		return err
	}
	c.rpc = service.(pluginpb.PluginClient)
	return nil
}

// Pid returns the plugin's process id, or 0 for a plugin that was attached to.
func (c *Client) Pid() int {
	if c.process == nil {
		return 0
	}
	return c.process.cmd.Process.Pid
}

// Close ends the plugin and whatever it started. It takes about a second at most, even if the
// plugin is frozen.
func (c *Client) Close() {
	c.closeOnce.Do(func() {
		if c.process == nil {
			if protocol, err := c.connection.Client(); err == nil {
				_ = protocol.(*plugin.GRPCClient).Conn.Close()
			}
			return
		}
		closed := make(chan struct{})
		go func() {
			c.connection.Kill()
			close(closed)
		}()
		// A process that is stuck in a driver survives even a kill, so the second wait is bounded too.
		for range 2 {
			select {
			case <-closed:
			case <-time.After(stopGrace):
				c.process.kill()
			}
		}
	})
}

// exitError says how the plugin ended, or returns nil if it has not.
func (c *Client) exitError() error {
	if c.process == nil {
		return nil
	}
	return c.process.exitError(c.process.name)
}

// ExitedCleanly reports whether the plugin ended by itself with status 0. Call it after Close.
func (c *Client) ExitedCleanly() bool { return c.process != nil && c.process.succeeded() }
