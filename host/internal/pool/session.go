package pool

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/sdk"
)

const (
	loginTimeout = 30 * time.Second
	// askInterval is how often a miner at work is asked whether it still is.
	askInterval = time.Second
	// maxJobs is how many jobs of one block a session keeps.
	maxJobs = 64
)

// codeOther is for a refusal that has no code of its own.
const codeOther = 20

var (
	errStale         = &jsonrpc.Error{Code: 21, Message: "job not found"}
	errDuplicate     = &jsonrpc.Error{Code: 22, Message: "duplicate share"}
	errWeak          = &jsonrpc.Error{Code: 23, Message: "low difficulty share"}
	errUnauthorized  = &jsonrpc.Error{Code: 24, Message: "unauthorized worker"}
	errNotSubscribed = &jsonrpc.Error{Code: 25, Message: "not subscribed"}
)

// job keeps the difficulty that it was sent with, so a change never costs a miner a share.
type job struct {
	id     string
	block  block
	target sdk.Target
	// cost is the one that vardiff asked for.
	cost float64
}

// session is one miner's connection.
type session struct {
	pool     *Pool
	number   uint64
	log      hclog.Logger
	refusals logging.Limited
	conn     *jsonrpc.Conn
	// authorized is closed with the first job.
	authorized chan struct{}

	mu         sync.Mutex
	extranonce []byte
	vardiff    *vardiff
	difficulty float64
	issued     uint64
	jobs       []job
	// seen holds enough of each accepted share's digest to tell it from any other.
	seen map[[16]byte]struct{}

	// Only adit can be asked whether it is resting.
	isAdit, resting bool
	askedAt         time.Time
}

func (p *Pool) serve(ctx context.Context, socket net.Conn, number uint64) {
	ctx, cancel := context.WithCancel(ctx)
	s := &session{
		pool:       p,
		number:     number,
		log:        p.config.Log.With("miner", socket.RemoteAddr().String()),
		authorized: make(chan struct{}),
		seen:       map[[16]byte]struct{}{},
	}
	s.refusals = logging.Limit(s.log)
	s.conn = jsonrpc.NewConn(ctx, socket, jsonrpc.Config{
		Handle: func(_ *jsonrpc.Conn, message jsonrpc.Message) error { return s.handle(ctx, message) },
	})
	var clock sync.WaitGroup
	clock.Go(func() { s.conn.Close(s.keepTime(ctx)) })
	if err := s.conn.Serve(); ctx.Err() == nil {
		s.log.Info("miner left", "reason", err)
	}
	cancel()
	clock.Wait()
}

// keepTime sends the jobs that the passing of time calls for.
func (s *session) keepTime(ctx context.Context) error {
	select {
	case <-s.authorized:
	case <-time.After(loginTimeout):
		return errors.New("no login")
	case <-ctx.Done():
		return ctx.Err()
	}
	ticks := time.Tick(firstPatience)
	for {
		step := s.update
		select {
		case <-ticks:
			step = s.tick
		case <-time.After(time.Until(s.pool.tip().until)):
		case <-ctx.Done():
			return ctx.Err()
		}
		s.mu.Lock()
		err := step()
		s.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

// tick holds the difficulty while a miner is setting up or paused. Were it to fall for that
// silence, a fast miner would come back with a flood.
func (s *session) tick() error {
	if s.pool.config.Difficulty != 0 {
		return s.update()
	}
	now := time.Now()
	if s.resting {
		s.vardiff.hold(now)
	} else {
		s.vardiff.tick(now)
	}
	if s.isAdit && (s.resting || now.Sub(s.askedAt) >= askInterval) {
		s.askedAt = now
		if err := s.conn.Send(jsonrpc.Request{Method: link.HashingMethod}); err != nil {
			return err
		}
	}
	return s.update()
}

// update sends a job if the last one is out of date.
func (s *session) update() error {
	next := job{block: s.pool.tip(), cost: s.vardiff.cost}
	clean := len(s.jobs) == 0 || s.jobs[0].block.height != next.block.height || len(s.seen) >= s.pool.maxShares
	if clean {
		s.jobs = nil
		clear(s.seen)
	} else if s.jobs[len(s.jobs)-1].cost == next.cost {
		return nil
	}
	difficulty, multiplier := s.pool.config.Difficulty, s.pool.config.Algorithm.DifficultyMultiplier
	if difficulty == 0 {
		difficulty = threeDigits(source.Difficulty(sdk.TargetOneIn(uint64(next.cost)), multiplier))
	}
	var err error
	if next.target, err = source.DifficultyTarget(difficulty, multiplier); err != nil {
		return err
	}
	s.issued++
	next.id = strconv.FormatUint(s.issued, 16)
	s.jobs = append(s.jobs[max(len(s.jobs)+1-maxJobs, 0):], next)
	if difficulty != s.difficulty {
		s.difficulty = difficulty
		if err := s.conn.Notify("mining.set_difficulty", difficulty); err != nil {
			return err
		}
	}
	return s.conn.Notify("mining.notify", s.pool.dialect.notify(next, clean)...)
}

// threeDigits rounds a difficulty, for the sake of the miner's log.
func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	return rounded
}

func (s *session) handle(ctx context.Context, message jsonrpc.Message) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var result any = true
	var refusal *jsonrpc.Error
	switch message.Method {
	case "": // The pool asks just one question.
		s.resting = s.isAdit && string(message.Result) == "false"
		return nil
	case "mining.subscribe":
		result, refusal = s.subscribe(message.Params)
	case "mining.authorize":
		refusal = s.authorize(message.Params)
	case "mining.submit":
		refusal = s.submit(ctx, message.Params)
	case "mining.extranonce.subscribe", "eth_submitHashrate":
	case "mining.ping":
		result = "pong"
	default:
		refusal = &jsonrpc.Error{Code: codeOther, Message: "not supported"}
	}
	if refusal != nil {
		result = nil
	}
	if err := s.conn.Reply(message.ID, result, refusal); err != nil || s.vardiff == nil {
		return err
	}
	return s.update()
}

func (s *session) subscribe(params json.RawMessage) (any, *jsonrpc.Error) {
	extranonce, result, err := s.pool.dialect.subscribe(s.number, params)
	if err != nil {
		return nil, &jsonrpc.Error{Code: codeOther, Message: err.Error()}
	}
	var agent string
	s.isAdit = jsonrpc.Unpack(params, 1, &agent) == nil && strings.HasPrefix(agent, "adit/")
	s.extranonce, s.resting = extranonce, s.isAdit
	return result, nil
}

// authorize takes any login.
func (s *session) authorize(params json.RawMessage) *jsonrpc.Error {
	var worker string
	switch {
	case s.extranonce == nil:
		return errNotSubscribed
	case jsonrpc.Unpack(params, 1, &worker) != nil:
		return errUnauthorized
	case s.vardiff == nil:
		s.log.Info("miner joined", "worker", source.Printable(worker))
		s.vardiff = newVardiff(time.Now())
		close(s.authorized)
	}
	return nil
}

func (s *session) submit(ctx context.Context, params json.RawMessage) *jsonrpc.Error {
	j, refusal := s.check(ctx, params)
	if refusal != nil && ctx.Err() != nil { // The pool is stopping, which is no fault of the share's.
		refusal = errStale
	}
	if refusal == nil && s.pool.config.Difficulty == 0 {
		s.vardiff.share(time.Now(), j.cost)
	}
	level := hclog.Debug
	s.pool.count(func(stats *Stats) {
		switch refusal {
		case nil:
			stats.Accepted++
			stats.Hashes += j.target.HashesPerSolution()
		case errStale:
			stats.Stale++
		case errDuplicate:
			stats.Duplicate++
			level = hclog.Warn
		default:
			stats.Rejected++
			level = hclog.Warn
		}
	})
	if refusal != nil {
		s.refusals.Log(level, "share refused", "reason", refusal)
	}
	return refusal
}

// check returns the job of a good share, and remembers the share.
func (s *session) check(ctx context.Context, params json.RawMessage) (job, *jsonrpc.Error) {
	if s.vardiff == nil {
		return job{}, errUnauthorized
	}
	malformed := func(err error) *jsonrpc.Error {
		return &jsonrpc.Error{Code: codeOther, Message: "malformed share: " + err.Error()}
	}
	var worker, id string
	if err := jsonrpc.Unpack(params, 2, &worker, &id); err != nil {
		return job{}, malformed(err)
	}
	i := slices.IndexFunc(s.jobs, func(j job) bool { return j.id == id })
	if i < 0 {
		return job{}, errStale
	}
	j := s.jobs[i]
	setup, input, err := s.pool.dialect.rebuild(j, s.extranonce, params)
	if err != nil {
		return j, malformed(err)
	}
	output, err := s.pool.config.Hash(ctx, setup, input)
	if err != nil {
		return j, &jsonrpc.Error{Code: codeOther, Message: "the pool cannot hash: " + err.Error()}
	}
	if !j.target.MetBy(output.Digest, s.pool.config.Algorithm.DigestOrder) {
		return j, errWeak
	}
	// The middle of a digest is not what a target holds to zero, in either byte order.
	key := [16]byte(output.Digest[8:])
	if _, repeated := s.seen[key]; repeated {
		return j, errDuplicate
	}
	s.seen[key] = struct{}{}
	return j, nil
}
