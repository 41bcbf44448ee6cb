package cli

import (
	"bytes"
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/adit-miner/adit/host/internal/config"
)

// pollInterval is how often the config file is read. Reading it, unlike asking to be notified,
// sees every way of replacing it: a rename, a swapped link, a network file system.
const pollInterval = 500 * time.Millisecond

// replanned are the settings, beside those of pools, that a new plan puts into effect.
var replanned = []string{
	"backend", "threads", "plugin-dir", "cache-dir", "quiet", "debug",
	"tstop", "tstart", "power-limit", "lock-cclock", "lock-mclock",
}

// followConfig reloads the config file when it changes, and on SIGHUP. Without a file to reload,
// or from a terminal that has closed, SIGHUP stops the mining, unless adit runs under nohup.
func followConfig(s *session) error {
	info, err := os.Stat(s.options.File)
	reloadable := err == nil && info.Mode().IsRegular()
	nohup := signal.Ignored(syscall.SIGHUP)
	if !reloadable && nohup {
		return nil
	}
	var terminal terminalWatch
	terminal.hasHungUp(false)
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	s.atEnd(func() error {
		signal.Stop(hangups)
		return nil
	})
	s.background(func(ctx context.Context) {
		if reloadable {
			s.watchConfig(ctx, hangups, func(signalled bool) bool { return !nohup && terminal.hasHungUp(signalled) })
			return
		}
		select {
		case <-hangups:
			s.stop()
		case <-ctx.Done():
		}
	})
	return nil
}

func (s *session) watchConfig(ctx context.Context, hangups <-chan os.Signal, hasHungUp func(signalled bool) bool) {
	tried, previous := s.options.FileText, s.options.FileText
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		asked := false
		select {
		case <-ctx.Done():
			return
		case <-hangups:
			asked = true
		case <-poll.C:
		}
		if hasHungUp(asked) {
			s.stop()
			return
		}
		// A file that cannot be read counts as changed, and the reload says why.
		text, _ := config.ReadFile(s.options.File)
		// It must read the same twice, or an editor may still be writing it.
		settled := bytes.Equal(text, previous)
		previous = text
		if !asked && (!settled || bytes.Equal(text, tried)) {
			continue
		}
		tried = text
		if err := s.reload(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("the config file is not reloaded, and nothing has changed: " + err.Error())
		}
	}
}

func (s *session) reload(ctx context.Context) error {
	options, err := s.load()
	if err != nil {
		return err
	}
	s.heed(options)
	next, err := s.plan(ctx, options)
	if err != nil {
		return err
	}
	if err := s.adopt(next); err != nil {
		return err
	}
	s.log.SetLevel(logLevel(options.Log))
	s.log.Info("reloaded the config file", "pools", len(next.pools), "devices", len(next.devices))
	waiting := slices.DeleteFunc(s.options.Changed(options), func(name string) bool { return slices.Contains(replanned, name) })
	if len(waiting) > 0 {
		s.log.Warn("a restart is needed for the new " + strings.Join(waiting, ", "))
	}
	return nil
}
