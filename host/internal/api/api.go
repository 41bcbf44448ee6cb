// Package api serves a rig over HTTP: its status as JSON, Prometheus metrics, a health check and a
// web page. Only a request with the token can change anything.
package api

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/net/netutil"

	"github.com/adit-miner/adit/host/internal/catalog"
	"github.com/adit-miner/adit/host/internal/state"
)

const (
	// maxConnections leaves the rig descriptors for its pools and plugins, whatever clients do.
	maxConnections = 256
	maxHeaderBytes = 32 << 10
	requestTimeout = 10 * time.Second
	// idleTimeout lets a scraper that comes once a minute keep its connection.
	idleTimeout = 75 * time.Second
)

//go:embed web/*.html web/*.css web/*.js web/*.svg
var web embed.FS

// Config says what to serve.
type Config struct {
	Version string
	// Host is this machine's name.
	Host string
	// Snapshot must return one that is [state.Snapshot.Presentable].
	Snapshot func() state.Snapshot
	Plugins  func() []*catalog.Plugin
	// Rig is used only if there is a Token.
	Token string
	Rig   Rig
	Log   hclog.Logger
}

type server struct {
	Config
	history history
}

// Serve answers until ctx ends, and then closes the listener and every connection.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := &server{Config: config}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go s.history.record(ctx, s.Snapshot)
	httpServer := &http.Server{
		Handler:        s.guard(s.routes()),
		ReadTimeout:    requestTimeout,
		WriteTimeout:   requestTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       s.Log.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Warn}),
	}
	context.AfterFunc(ctx, func() { httpServer.Close() })
	if err := httpServer.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/status", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.status()) })
	mux.Handle("GET /api/v1/history", &s.history)
	mux.Handle("GET /metrics", metricsHandler(s.status))
	mux.HandleFunc("GET /healthz", s.health)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/index.html") })
	mux.Handle("GET /web/{file}", http.FileServerFS(web))
	if s.Token != "" {
		s.addControls(mux)
	}
	return mux
}

func (s *server) health(w http.ResponseWriter, _ *http.Request) {
	reason, healthy := s.Snapshot().Health()
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	if !healthy {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	fmt.Fprintln(w, reason)
}

func reply(w http.ResponseWriter, code int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(body) // A client that has gone needs no answer.
}

func refuse(w http.ResponseWriter, code int, reason string) {
	reply(w, code, map[string]string{"error": reason})
}
