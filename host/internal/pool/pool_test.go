package pool

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/host/internal/source/protocol"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

const (
	everyHashWins = 0x1p-40
	oneIn16Wins   = 0x1p-28
)

func testHash(_ context.Context, setup sdk.Setup, input []byte) (sdk.Output, error) {
	return sdk.Output{Digest: sha256.Sum256(fmt.Append(nil, setup.Seed, input))}, nil
}

func newPool(t *testing.T, config Config) *Pool {
	t.Helper()
	if config.Algorithm.Family == "" {
		config.Algorithm.Family = sdk.Header
	}
	config.Hash, config.Log = testHash, hclog.NewNullLogger()
	p, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// listen serves on loopback until the test ends.
func listen(t *testing.T, p *Pool) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error, 1)
	go func() { served <- p.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := sourcetest.Await(t, "the pool to stop", served); err != nil {
			t.Error(err)
		}
	})
	return listener.Addr().String()
}

// join runs adit's own source for the algorithm.
func join(t *testing.T, address string, algorithm sdk.Info, hashing func() bool) *sourcetest.Running {
	env := new(sourcetest.Log).Env()
	env.Hashing = hashing
	miner, err := protocol.New(sourcetest.Options(t, "anyone@"+address), algorithm, env)
	if err != nil {
		t.Fatal(err)
	}
	return sourcetest.Run(t, miner)
}

// find returns the first nonce of a job that wins or, if asked, that does not.
func find(t *testing.T, algorithm sdk.Info, job source.Job, wins bool) sdk.Solution {
	space, _ := job.Template.Space(1)
	if algorithm.Family == sdk.Ethash {
		space, _ = job.Template.Space(0)
	}
	for nonce := space.Start; ; nonce++ {
		output, _ := testHash(t.Context(), job.Setup, algorithm.Family.Input(space.Data, nonce))
		if job.Target.MetBy(output.Digest, algorithm.DigestOrder) == wins {
			return sdk.Solution{Nonce: nonce, Output: output}
		}
	}
}

func TestSharesOfAditsOwnSources(t *testing.T) {
	for _, algorithm := range []sdk.Info{
		{Family: sdk.Header, DigestOrder: sdk.LittleEndian, DifficultyMultiplier: 65536},
		{Family: sdk.Header, DigestOrder: sdk.BigEndian, DifficultyMultiplier: 1, CoinbaseHash: sdk.SHA256},
		{Family: sdk.Ethash, DigestOrder: sdk.BigEndian, DifficultyMultiplier: 1},
	} {
		p := newPool(t, Config{Algorithm: algorithm, Difficulty: oneIn16Wins * algorithm.DifficultyMultiplier, BlockInterval: time.Hour, Seed: [32]byte{7}})
		address := listen(t, p)
		spaces := map[string]bool{}
		for range 2 {
			job := join(t, address, algorithm, nil).Job()
			space, _ := job.Template.Space(0)
			spaces[fmt.Sprint(space)] = true
			good, weak := find(t, algorithm, job, true), find(t, algorithm, job, false)
			for i, want := range []string{"", "duplicate share", "low difficulty share"} {
				if verdict := job.Template.Submit(t.Context(), 1, []sdk.Solution{good, good, weak}[i]); verdict.Reason != want {
					t.Errorf("%s: got %+v, want the reason %q", algorithm.Family, verdict, want)
				}
			}
		}
		if len(spaces) != 2 {
			t.Errorf("%s: two miners got the same work", algorithm.Family)
		}
		stats := p.Stats()
		stats.Hashes = math.Round(stats.Hashes)
		if want := (Stats{Connections: 2, Blocks: 1, Accepted: 2, Duplicate: 2, Rejected: 2, Hashes: 32}); stats != want {
			t.Errorf("%s: got %+v, want %+v", algorithm.Family, stats, want)
		}
	}
}

func TestAditSaysWhenItsSetUpIsOver(t *testing.T) {
	algorithm := sdk.Info{Family: sdk.Ethash}
	var asked atomic.Int32
	miner := join(t, listen(t, newPool(t, Config{Algorithm: algorithm, BlockInterval: time.Hour})), algorithm, func() bool {
		return asked.Add(1) > 3
	})
	if first, second := miner.Job(), miner.Job(); second.Difficulty >= first.Difficulty || asked.Load() <= 3 {
		t.Errorf("difficulty %v, then %v, after %d questions", first.Difficulty, second.Difficulty, asked.Load())
	}
}

// miner says whatever a test wants, on a connection that lives in a synctest bubble.
type miner struct {
	t          *testing.T
	conn       *jsonrpc.Conn
	extranonce []byte
	hashing    atomic.Bool

	mu         sync.Mutex
	jobs       []header.Notify
	difficulty jsonrpc.Number
}

func connect(t *testing.T, p *Pool) *miner {
	near, far := net.Pipe()
	m := &miner{t: t}
	m.conn = jsonrpc.NewConn(t.Context(), near, jsonrpc.Config{Handle: func(conn *jsonrpc.Conn, message jsonrpc.Message) error {
		if message.Method == link.HashingMethod {
			return conn.Reply(message.ID, m.hashing.Load(), nil)
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		if message.Method == "mining.set_difficulty" {
			return jsonrpc.Unpack(message.Params, 1, &m.difficulty)
		}
		job, err := header.ParseNotify(message.Params)
		m.jobs = append(m.jobs, job)
		return err
	}})
	go p.serve(t.Context(), far, 1)
	go func() { _ = m.conn.Serve() }()
	return m
}

// want makes a call, which must be refused with the code or, if that is 0, not at all.
func (m *miner) want(code int, method string, params ...any) jsonrpc.Message {
	m.t.Helper()
	reply, err := m.conn.Call(m.t.Context(), jsonrpc.Request{Method: method, Params: params})
	if err != nil || (reply.Error == nil) != (code == 0) || code != 0 && reply.Error.Code != code {
		m.t.Fatalf("%s %v: got %s (%v), want code %d", method, params, reply.Raw, err, code)
	}
	return reply
}

func (m *miner) logIn() *miner {
	var digits string
	if err := jsonrpc.Unpack(m.want(0, "mining.subscribe", "adit/test").Result, 3, new(any), &digits); err != nil {
		m.t.Fatal(err)
	}
	m.extranonce = sdk.MustHex(digits)
	m.want(0, "mining.authorize", "w", "x")
	return m
}

// heard returns the jobs so far and the latest difficulty.
func (m *miner) heard() ([]header.Notify, float64) {
	synctest.Wait()
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.jobs, float64(m.difficulty)
}

func (m *miner) lastJob() header.Notify {
	jobs, _ := m.heard()
	return jobs[len(jobs)-1]
}

func (m *miner) submit(code int, job header.Notify, nonce uint32) {
	m.t.Helper()
	m.want(code, "mining.submit", "w", job.ID, "00000000", header.FormatWord(job.Time), header.FormatWord(nonce))
}

func TestRefusals(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := connect(t, newPool(t, Config{Difficulty: everyHashWins}))
		m.want(25, "mining.authorize", "w", "x")
		m.want(24, "mining.submit", "w", "1", "00000000", "00000000", "00000000")
		m.want(20, "eth_submitLogin", "w")
		job := m.logIn().lastJob()
		now := header.FormatWord(job.Time)
		m.want(0, "mining.submit", "w", job.ID, "000000ab", now, "000000cd")
		m.want(22, "mining.submit", "w", job.ID, "000000AB", now, "000000CD")
		m.want(0, "mining.submit", "w", job.ID, "000000ab", header.FormatWord(job.Time+60), "000000cd")
		m.want(21, "mining.submit", "w", "nonesuch", "00000000", now, "00000000")
		for _, params := range [][]any{
			{},
			{"w", job.ID},
			{"w", job.ID, "00", now, "00000000"},
			{"w", job.ID, "00000000", now, "0"},
			{"w", job.ID, "00000000", now, 7},
			{"w", job.ID, "00000000", header.FormatWord(job.Time - 1), "00000000"},
			{"w", job.ID, "00000000", header.FormatWord(job.Time + longestTimeRoll + 1), "00000000"},
		} {
			m.want(20, "mining.submit", params...)
		}
	})
}

func TestNewBlocksVoidOldJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(t, Config{Difficulty: everyHashWins, BlockInterval: MinBlockInterval})
		m := connect(t, p).logIn()
		time.Sleep(time.Second)
		jobs, difficulty := m.heard()
		parents := map[header.Hash]bool{}
		for _, job := range jobs {
			parents[job.Previous] = true
			if !job.Clean {
				t.Errorf("job %s is not clean", job.ID)
			}
		}
		if len(jobs) != 11 || len(parents) != 11 || difficulty != everyHashWins {
			t.Fatalf("%d jobs on %d blocks at difficulty %v", len(jobs), len(parents), difficulty)
		}
		m.submit(21, jobs[9], 0)
		m.submit(0, jobs[10], 0)
		if stats := p.Stats(); stats.Blocks != 11 || stats.Stale != 1 || stats.Accepted != 1 {
			t.Errorf("got %+v", stats)
		}
	})
}

func TestRememberedSharesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const sharesKept = 50
		p := newPool(t, Config{Difficulty: everyHashWins})
		p.maxShares = sharesKept
		m := connect(t, p).logIn()
		job := m.lastJob()
		for nonce := range uint32(sharesKept) {
			m.submit(0, job, nonce)
		}
		m.submit(21, job, 0) // The pool has forgotten the share, and so must not take it again.
		m.submit(0, m.lastJob(), 0)
	})
}

func TestDifficultyWaitsForTheMinerAndKeepsToItsJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := connect(t, newPool(t, Config{BlockInterval: time.Hour})).logIn()
		time.Sleep(time.Minute)
		if jobs, difficulty := m.heard(); len(jobs) != 1 || difficulty != 4 {
			t.Fatalf("during set-up: %d jobs, difficulty %v", len(jobs), difficulty)
		}
		m.hashing.Store(true)
		time.Sleep(3 * time.Second)
		jobs, lowest := m.heard()
		easy := m.lastJob()
		coinbases := map[string]bool{}
		for _, job := range jobs {
			coinbases[hex.EncodeToString(job.CoinbasePrefix)] = true
		}
		if easy.Clean || len(coinbases) != len(jobs) {
			t.Errorf("a change of difficulty voids or repeats work: %d coinbases in %d jobs", len(coinbases), len(jobs))
		}

		target, _ := source.DifficultyTarget(lowest, 1)
		data := easy.Header(sdk.SHA256d, append(m.extranonce, 0, 0, 0, 0))
		for nonce := range uint32(400) {
			if output, _ := testHash(t.Context(), sdk.Setup{}, sdk.Header.Input(data, uint64(nonce))); target.MetBy(output.Digest, sdk.LittleEndian) {
				m.submit(0, easy, nonce)
			}
		}
		m.hashing.Store(false)
		time.Sleep(2 * askInterval)
		_, raised := m.heard()
		time.Sleep(time.Minute)
		if _, held := m.heard(); raised <= lowest || held != raised {
			t.Errorf("difficulty %v, after shares %v, and after a pause %v", lowest, raised, held)
		}
	})
}

func TestConnectionWithoutALoginIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := connect(t, newPool(t, Config{}))
		time.Sleep(loginTimeout + time.Second)
		if err := m.conn.Close(nil); !errors.Is(err, jsonrpc.ErrClosed) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBadConfiguration(t *testing.T) {
	known := sdk.Info{Family: sdk.Header}
	for want, config := range map[string]Config{
		`work family "equihash"`: {Algorithm: sdk.Info{Family: "equihash"}},
		"under the limit":        {Algorithm: known, BlockInterval: time.Millisecond},
		"not a positive number":  {Algorithm: known, Difficulty: math.NaN()},
		"too high":               {Algorithm: known, Difficulty: 1e300},
	} {
		_, err := New(config)
		sourcetest.WantError(t, err, want)
	}
}
