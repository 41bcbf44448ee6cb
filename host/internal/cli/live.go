package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"github.com/adit-miner/adit/host/internal/device"
	"github.com/adit-miner/adit/host/internal/tui"
)

// isLive reports whether to draw a live view. Whoever shapes the log wants to read it.
func (in *invocation) isLive() bool {
	o := in.options
	shaped := o.Log.Quiet || o.Log.Debug || o.Log.Format == "json"
	for _, pool := range o.Pools {
		shaped = shaped || pool.Source.Dump
	}
	return !o.Plain && !shaped && tui.Available(in.Stdout, in.Stderr)
}

// show draws a scene in place of the log until ctx ends.
func (in *invocation) show(ctx context.Context, scene tui.Scene) {
	release := in.log.Hold()
	err := tui.Terminal{Console: in.Stderr, NoColor: in.options.Log.NoColor, Quit: in.interrupt}.Show(ctx, scene)
	release()
	if err != nil {
		in.log.Warn("the live view has failed, and the log takes its place", "error", err)
	}
}

func (in *invocation) header() tui.Header {
	host, _ := os.Hostname() // The views do without it.
	return tui.Header{Version: in.Version, Host: host}
}

// showLive gives the terminal back as soon as the mining ends, so that a second Ctrl-C can cut
// the shutdown short.
func showLive(s *session) error {
	if s.isLive() {
		s.background(func(context.Context) {
			s.show(s.mining, &tui.Mining{Header: s.header(), Log: s.log.Tail, Snapshot: s.snapshot})
		})
	}
	return nil
}

// showBench gives each measurement a row, and in a terminal shows them until hide is called.
func (in *invocation) showBench(ctx context.Context, rounds [][]*measurement) (hide func()) {
	scene := &tui.Bench{Header: in.header(), Log: in.log.Tail, Length: in.options.Limit(benchLength)}
	for _, m := range slices.Concat(rounds...) {
		view := m.device.Preferred()
		m.row = scene.Add(m.choice.Label(), device.Label(m.device.Index, view), view.Name)
	}
	if !in.isLive() {
		return func() {}
	}
	showing, stopShowing := signal.NotifyContext(ctx, syscall.SIGHUP)
	stopIfHungUp := context.AfterFunc(showing, in.interrupt)
	var shown sync.WaitGroup
	shown.Go(func() { in.show(showing, scene) })
	return func() {
		stopIfHungUp()
		stopShowing()
		shown.Wait()
	}
}
