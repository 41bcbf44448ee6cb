// Package legacy answers the monitoring requests of other miners, for the tools that were written
// for them. Nothing in it can change a rig.
package legacy

import (
	"context"
	"io"
	"net"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/adit-miner/adit/host/internal/state"
)

const (
	maxConnections  = 64
	maxRequestBytes = 4096
	// patience is how long a client may hold a connection.
	patience = 10 * time.Second
	// pause ends a request that has no other end, such as an unknown word without a newline.
	pause       = time.Second
	acceptPause = 100 * time.Millisecond
)

// Protocol is one miner's API.
type Protocol struct {
	// isComplete reports whether to stop reading. Many clients neither end a line nor close.
	isComplete func(request []byte) bool
	answer     func(request []byte, r rig) []byte
}

// rig is what a reply is made of.
type rig struct {
	state.Snapshot
	version string
}

// Server answers one protocol.
type Server struct {
	Protocol
	Version string
	// Snapshot must return one that is [state.Snapshot.Presentable].
	Snapshot func() state.Snapshot
}

// Serve answers until ctx ends, and then closes the listener and every connection.
func (s Server) Serve(ctx context.Context, listener *net.TCPListener) error {
	context.AfterFunc(ctx, func() { listener.Close() })
	var clients errgroup.Group
	clients.SetLimit(maxConnections)
	for ctx.Err() == nil {
		conn, err := listener.AcceptTCP()
		if err != nil {
			// Running out of descriptors passes.
			select {
			case <-ctx.Done():
			case <-time.After(acceptPause):
			}
			continue
		}
		clients.Go(func() error {
			ctx, hangUp := context.WithTimeout(ctx, patience)
			defer hangUp()
			context.AfterFunc(ctx, func() { conn.Close() })
			s.converse(conn)
			return nil
		})
	}
	return clients.Wait()
}

// converse answers one request in one write, since some clients read only once.
func (s Server) converse(conn *net.TCPConn) {
	request := make([]byte, 0, maxRequestBytes)
	for len(request) < cap(request) {
		n, err := conn.Read(request[len(request):cap(request)])
		if request = request[:len(request)+n]; err != nil || s.isComplete(request) {
			break
		}
		_ = conn.SetReadDeadline(time.Now().Add(pause))
	}
	if len(request) == 0 {
		return
	}
	_, _ = conn.Write(s.answer(request, rig{s.Snapshot(), s.Version})) // A client that has gone needs no answer.
	// Closing over a late newline would reset the connection, and the client could lose the reply.
	_ = conn.CloseWrite()
	_ = conn.SetReadDeadline(time.Now().Add(pause))
	_, _ = io.CopyN(io.Discard, conn, maxRequestBytes)
}

// orZero is for a sensor, since these protocols cannot say that it is unknown.
func orZero(reading *float64) float64 {
	if reading == nil {
		return 0
	}
	return *reading
}

func (r rig) perMinute(count uint64) float64 {
	return float64(count) / max(r.Uptime, time.Second).Minutes()
}

// activePool returns the first that is mined, or else the preferred one.
func (r rig) activePool() state.Pool {
	return r.Pools[max(slices.IndexFunc(r.Pools, func(p state.Pool) bool { return p.Active }), 0)]
}
