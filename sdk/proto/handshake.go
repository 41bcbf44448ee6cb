package pluginpb

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

const (
	// ProtocolVersion is the major version of plugin.proto.
	ProtocolVersion = 1
	// PluginName is the name under which go-plugin dispenses the service.
	PluginName = "adit"
	// MaxMessageSize bounds a message in either direction.
	MaxMessageSize = 64 << 20
	// StreamWindow is the least that gRPC allows. It is kept small so that a flood of solutions
	// throttles the device, and does not go stale in a buffer.
	StreamWindow = 64 << 10
	// MaxQueuedWork is the most work that may await its last report on one stream.
	MaxQueuedWork = 1024
)

// Handshake tells a plugin that a host started it. It is no security measure.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  ProtocolVersion,
	MagicCookieKey:   "ADIT_PLUGIN",
	MagicCookieValue: "proof-of-work",
}

// PluginSets binds the service to go-plugin. A host passes a nil server.
func PluginSets(server PluginServer) map[int]plugin.PluginSet {
	return map[int]plugin.PluginSet{ProtocolVersion: {PluginName: &binding{server: server}}}
}

type binding struct {
	plugin.NetRPCUnsupportedPlugin
	server PluginServer
}

func (b *binding) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	RegisterPluginServer(server, b.server)
	return nil
}

func (*binding) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewPluginClient(conn), nil
}
