package cli

import (
	"context"
	"fmt"
	"net"
	"os"

	"github.com/adit-miner/adit/host/internal/api"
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
	host, _ := os.Hostname() // The views do without it.
	return s.listen("api-bind", "http", settings.HTTP, func(ctx context.Context, listener net.Listener) error {
		return api.Serve(ctx, listener, api.Config{
			Version: s.Version, Host: host, Snapshot: s.snapshot, Plugins: s.roster.Installed,
			Token: settings.Token, Rig: s.rig, Log: s.log.Named("api"),
		})
	})
}

func (s *session) listen(flag, scheme, address string, serve func(context.Context, net.Listener) error) error {
	if address == "" {
		return nil
	}
	listener, err := net.Listen("tcp", address)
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
		if err := serve(ctx, listener); err != nil {
			s.log.Error("--"+flag+" has stopped listening, and mining goes on", "error", err)
		}
	})
	return nil
}
