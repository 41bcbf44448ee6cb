package ethash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/sdk"
)

// guessTimeout is how long a pool may ignore an opening before the next dialect is tried.
const guessTimeout = 6 * time.Second

// dialect is one way for a pool to speak of ethash work.
type dialect struct {
	name string
	// open makes the first exchange, and logIn any further ones.
	open, logIn func(*session, context.Context) error
	// handle takes the messages that are not replies, and pushed finds those that look like one.
	handle func(*session, jsonrpc.Message) error
	pushed func(jsonrpc.Message) bool
	share  func(*session, work, sdk.Solution) jsonrpc.Request
	// extranonces says that the pool divides the nonces, and reports that it takes hash rates.
	extranonces, reports bool
}

// Pool is a pool for the ethash family.
type Pool struct {
	options  source.Options
	env      source.Env
	link     *link.Link
	identity identity
	// dialects are those that the URL allows. They are tried in turn, from the one that the pool
	// spoke last or, while there is none, from guess.
	dialects      []*dialect
	spoken, guess atomic.Pointer[dialect]
}

// NewPool checks the options, and connects to nothing yet.
func NewPool(options source.Options, algorithm sdk.Info, env source.Env) (*Pool, error) {
	connections, err := link.New(options, algorithm, env)
	if err != nil {
		return nil, err
	}
	p := &Pool{options: options, env: env, link: connections, identity: newIdentity()}
	switch options.URL.Dialect {
	case source.EthereumStratum:
		p.dialects = []*dialect{ethereumStratum}
	case source.EthProxy:
		p.dialects = []*dialect{ethProxy}
	default:
		p.dialects = []*dialect{ethereumStratum, ethProxy, plainStratum}
	}
	return p, nil
}

// Run implements [source.Source]. It gives each dialect a connection of its own, because a pool
// may meet the wrong opening with an error, with silence or by hanging up.
func (p *Pool) Run(ctx context.Context, deliver func(source.Job)) error {
	spoken := p.spoken.Load()
	first := slices.Index(p.dialects, cmp.Or(spoken, p.guess.Load(), p.dialects[0]))
	order := slices.Concat(p.dialects[first:], p.dialects[:first])
	var failures []string
	for i, d := range order {
		s := &session{Pool: p, dialect: d, deliver: deliver, difficulty: p.link.NewGauge()}
		var err error
		if s.conn, err = p.link.Connect(ctx, s.handle, d.pushed); err != nil {
			return err
		}
		patience := guessTimeout
		if d == spoken || i == len(order)-1 {
			patience = jsonrpc.ReplyTimeout
		}
		err = s.run(ctx, patience)
		if s.loggedIn && ctx.Err() != nil {
			// A pool that says yes to any login, and then nothing, would hold every attempt here.
			p.guess.Store(order[(i+1)%len(order)])
		}
		if _, redirected := errors.AsType[*source.RedirectError](err); redirected || s.recognised || len(order) == 1 || ctx.Err() != nil {
			return err
		}
		p.env.Log.Debug("no work in this dialect", "dialect", d.name, "reason", err)
		failures = append(failures, fmt.Sprintf("as %s: %v", d.name, err))
	}
	return fmt.Errorf("no dialect gave work; %s", strings.Join(failures, "; "))
}

// session is the state of one connection. Jobs read its Pool, dialect, conn and difficulty; the rest
// belongs to the goroutine that reads the connection.
type session struct {
	*Pool
	dialect    *dialect
	conn       *jsonrpc.Conn
	difficulty *link.Gauge

	deliver func(source.Job)
	// recognised is set once the pool has shown that it speaks the dialect.
	recognised bool
	loggedIn   bool
	// prefix is for EthereumStratum's next job.
	prefix string
	// held is the latest job, until the login lets it go out; last is the one delivered last.
	held, last *work
}

func (s *session) run(ctx context.Context, patience time.Duration) error {
	opening, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no reply within %v", patience))
	err := s.dialect.open(s, opening)
	cancel()
	if err == nil {
		err = s.dialect.logIn(s, ctx)
	}
	if err != nil {
		s.conn.Close(err)
		return err
	}
	s.loggedIn = true
	if s.held != nil {
		s.offer(*s.held, true)
	}
	if s.dialect.extranonces {
		return s.link.Serve(s.conn)
	}
	return s.conn.Serve()
}

func (s *session) recognise() {
	s.recognised = true
	if s.spoken.Swap(s.dialect) != s.dialect && len(s.dialects) > 1 {
		s.env.Log.Info("the pool speaks " + s.dialect.name)
	}
}

func (s *session) handle(message jsonrpc.Message) error {
	if message.Method == "" && message.Error != nil {
		if !s.loggedIn { // Some pools refuse an opening under an id of their own.
			return message.Error
		}
		s.env.Log.Debug("the pool refused a request", "reason", message.Error)
		return link.ErrUnhandled
	}
	err := s.dialect.handle(s, message)
	if err != nil && !errors.Is(err, link.ErrUnhandled) {
		return fmt.Errorf("malformed %s: %w", cmp.Or(message.Method, "job"), err)
	}
	return err
}

// offer delivers a job, unless it is the last one over again.
func (s *session) offer(w work, clean bool) {
	if !s.loggedIn {
		s.held = &w
		return
	}
	if s.last != nil && *s.last == w {
		return
	}
	s.recognise()
	clean = clean || w.voids(s.last)
	s.last = &w
	s.deliver(w.job(clean, poolJob{s, w}))
}

// offerWithTarget is offer for the dialects in which each job names the difficulty.
func (s *session) offerWithTarget(w work) {
	s.difficulty.Store(w.difficulty)
	s.offer(w, false)
}

type poolJob struct {
	session *session
	work    work
}

func (j poolJob) Space(n uint64) (source.Space, bool) { return j.work.space(n, j.session.identity) }

func (j poolJob) Submit(ctx context.Context, _ uint64, solution sdk.Solution) source.Verdict {
	s := j.session
	if verdict, held := s.difficulty.HoldBack(solution.Digest); held {
		return verdict
	}
	return s.conn.Submit(ctx, s.dialect.share(s, j.work, solution))
}

// ReportHashrate implements [source.HashrateReporter].
func (j poolJob) ReportHashrate(_ context.Context, hashesPerSecond float64) {
	if s := j.session; s.options.ReportHashrate && s.dialect.reports {
		_, worker := s.account()
		// A failure to send ends the connection, which is reported by Run.
		_ = s.conn.Send(jsonrpc.Request{Method: "eth_submitHashrate", Params: s.identity.hashrate(hashesPerSecond), Version: "2.0", Worker: worker})
	}
}
