package client

import (
	"net"
	"net/netip"
	"os"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"

	"github.com/adit-miner/adit/sdk"
	pluginpb "github.com/adit-miner/adit/sdk/proto"
)

// attachTo connects to the address that a plugin prints when it is started with --debug.
func attachTo(address string, log hclog.Logger) (*Client, error) {
	config := &plugin.ReattachConfig{
		Protocol:        plugin.ProtocolGRPC,
		ProtocolVersion: pluginpb.ProtocolVersion,
		// go-plugin wants a process to watch. With Test set, it never ends that process.
		Pid:  os.Getpid(),
		Test: true,
	}
	network, place, _ := strings.Cut(address, ":")
	switch port, _ := netip.ParseAddrPort(place); {
	case network == "unix":
		config.Addr = &net.UnixAddr{Net: network, Name: place}
	case network == "tcp" && port.Addr().IsLoopback():
		config.Addr = net.TCPAddrFromAddrPort(port)
	default:
		return nil, sdk.Invalidf("a plugin's address is unix:PATH or tcp:127.0.0.1:PORT, as it prints with --debug")
	}
	return Attach(config, log)
}
