package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/adit-miner/adit/host/internal/api"
	"github.com/adit-miner/adit/host/internal/legacy"
	"github.com/adit-miner/adit/host/internal/state"
)

// snapshot is the rig's state as every view gets it.
func (s *session) snapshot() state.Snapshot { return s.rig.Snapshot().Presentable(s.log.Mask) }

// serveAPI opens the listeners that were asked for. A port that is taken stops the start.
func serveAPI(s *session) error {
	settings := s.options.API
	if settings.Token != "" && settings.HTTP == "" {
		s.log.Warn("--api-token has no effect without --api-bind")
	}
	web := api.Config{
		Version: s.Version, Host: s.header().Host, Snapshot: s.snapshot, Plugins: s.roster.Installed,
		Token: settings.Token, Rig: s.rig, Log: s.log.Named("api"),
	}
	other := func(protocol legacy.Protocol) server {
		return legacy.Server{Protocol: protocol, Version: s.Version, Snapshot: s.snapshot}.Serve
	}
	return errors.Join(
		s.listen("api-bind", "http", settings.HTTP, func(ctx context.Context, listener *net.TCPListener) error { return api.Serve(ctx, listener, web) }),
		s.listen("api-claymore", "tcp", settings.Claymore, other(legacy.Claymore)),
		s.listen("api-ccminer", "tcp", settings.Ccminer, other(legacy.Ccminer)),
		s.listen("api-cgminer", "tcp", settings.Cgminer, other(legacy.Cgminer)),
	)
}

// server answers on a listener until the context ends.
type server func(context.Context, *net.TCPListener) error

func (s *session) listen(flag, scheme, address string, serve server) error {
	if address == "" {
		return nil
	}
	network := "tcp"
	if strings.HasPrefix(address, "0.0.0.0:") {
		network = "tcp4" // or Go would add every IPv6 address, which no router's NAT hides
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	s.atEnd(func() error {
		listener.Close()
		return nil
	})
	url := scheme + "://" + listener.Addr().String()
	s.log.Info("--"+flag+" is listening", "url", url)
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		s.log.Warn("anyone who can reach " + url + " can read the rig's state and its pool logins")
	}
	s.background(func(ctx context.Context) {
		if err := serve(ctx, listener.(*net.TCPListener)); err != nil {
			s.log.Error("--"+flag+" has stopped listening, and mining goes on", "error", err)
		}
	})
	return nil
}
