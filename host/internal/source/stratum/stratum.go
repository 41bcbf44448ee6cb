// Package stratum mines the header family on a pool, by Stratum v1.
package stratum

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/sdk"
)

// Pool is a Stratum v1 pool.
type Pool struct {
	options   source.Options
	algorithm sdk.Info
	env       source.Env
	link      *link.Link
}

// New checks the options, and connects to nothing yet.
func New(options source.Options, algorithm sdk.Info, env source.Env) (*Pool, error) {
	connections, err := link.New(options, algorithm, env)
	if err != nil {
		return nil, err
	}
	return &Pool{options: options, algorithm: algorithm, env: env, link: connections}, nil
}

// Run implements [source.Source].
func (p *Pool) Run(ctx context.Context, deliver func(source.Job)) error {
	s := p.newSession(deliver)
	var err error
	if s.conn, err = p.link.Connect(ctx, s.handle, nil); err != nil {
		return err
	}
	err = s.run(ctx)
	_ = s.conn.Close(err)
	return err
}

// session is the state of one connection. Jobs read its Pool, conn and difficulty; the rest
// belongs to the goroutine that reads the connection.
type session struct {
	*Pool
	conn       *jsonrpc.Conn
	difficulty *link.Gauge

	deliver    func(source.Job)
	extranonce extranonce
	loggedIn   bool
	// held is the latest job, until the login lets it go out.
	held *job
	// last is the job that was delivered last.
	last *job
}

func (p *Pool) newSession(deliver func(source.Job)) *session {
	return &session{Pool: p, deliver: deliver, difficulty: p.link.NewGauge()}
}

func (s *session) run(ctx context.Context) error {
	if err := s.subscribe(ctx); err != nil {
		return err
	}
	login := jsonrpc.Request{Method: "mining.authorize", Params: []any{s.options.Login(), s.options.Password}}
	if err := s.link.LogIn(ctx, s.conn, login); err != nil {
		return err
	}
	s.loggedIn = true
	s.release()
	return s.link.Serve(s.conn)
}

func (s *session) subscribe(ctx context.Context) error {
	reply, err := s.conn.Exchange(ctx, jsonrpc.Request{Method: "mining.subscribe", Params: []any{s.env.Agent}})
	if err == nil && reply.Error != nil { // Old pools take no parameters.
		reply, err = s.conn.Exchange(ctx, jsonrpc.Request{Method: "mining.subscribe"})
	}
	if err != nil {
		return err
	}
	if reply.Error != nil {
		return fmt.Errorf("the pool refused mining.subscribe: %w", reply.Error)
	}
	// The first value lists subscriptions, in a shape that differs from pool to pool.
	if s.extranonce, err = parseExtranonce(reply.Result, new(json.RawMessage)); err != nil {
		return fmt.Errorf("malformed reply to mining.subscribe: %w", err)
	}
	if s.held != nil {
		s.held.extranonce = s.extranonce
	}
	return nil
}

func (s *session) handle(message jsonrpc.Message) error {
	var err error
	switch message.Method {
	case "mining.notify":
		err = s.notify(message.Params)
	case "mining.set_extranonce":
		s.extranonce, err = parseExtranonce(message.Params)
	case "mining.set_difficulty":
		s.difficulty.Set(message.Params)
	default:
		return link.ErrUnhandled
	}
	if err != nil {
		return fmt.Errorf("malformed %s: %w", message.Method, err)
	}
	return nil
}

func (s *session) notify(params json.RawMessage) error {
	notify, err := header.ParseNotify(params)
	if err != nil {
		return err
	}
	s.held = &job{session: s, notify: notify, extranonce: s.extranonce, difficulty: s.difficulty.Latest()}
	s.release()
	return nil
}

// release delivers the held job, if there is one and the pool has accepted the login.
func (s *session) release() {
	next := s.held
	if next == nil || !s.loggedIn {
		return
	}
	// A pool checks every share against the extranonce that it gave last.
	clean := next.notify.Clean || s.last == nil || s.last.extranonce != next.extranonce
	s.held, s.last = nil, next
	s.deliver(source.Job{
		ID:         source.Printable(fmt.Sprint(next.notify.ID)),
		Target:     next.difficulty.Target,
		Difficulty: next.difficulty.Value,
		Clean:      clean,
		Template:   next,
	})
}
