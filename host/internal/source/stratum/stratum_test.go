package stratum_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/host/internal/source/stratum"
	"github.com/adit-miner/adit/sdk"
)

const (
	yes          = `"result":true,"error":null`
	subscription = `"result":[null,"aabbccdd",4],"error":null`
)

var unscaled = sdk.Info{DigestOrder: sdk.LittleEndian}

// notify returns the parameters of a job.
func notify(id string, clean bool) string {
	return fmt.Sprintf(`[%q,"%s","01","02",[],"20000000","207fffff","6b38dff3",%t]`, id, strings.Repeat("ab", 32), clean)
}

// fixture is a source, and the pool's end of its latest connection.
type fixture struct {
	*sourcetest.Peer
	*sourcetest.Running
	t      *testing.T
	pool   *sourcetest.Pool
	source source.Source
	log    sourcetest.Log
}

// start connects a source with those options to a scripted pool.
func start(t *testing.T, algorithm sdk.Info, options source.Options) *fixture {
	t.Helper()
	f := &fixture{t: t, pool: sourcetest.Listen(t)}
	options.URL.Host, options.URL.Port = "127.0.0.1", uint16(f.pool.Port())
	options.User, options.Password = cmp.Or(options.User, "w"), cmp.Or(options.Password, "x")
	var err error
	if f.source, err = stratum.New(options, algorithm, f.log.Env()); err != nil {
		t.Fatal(err)
	}
	return f.connect(f.pool)
}

// connect runs the source, which must arrive at that pool.
func (f *fixture) connect(pool *sourcetest.Pool) *fixture {
	f.t.Helper()
	f.Running = sourcetest.Run(f.t, f.source)
	f.Peer = pool.Accept()
	return f
}

func (f *fixture) logIn() *fixture { return f.logInWith(subscription) }

func (f *fixture) logInWith(subscription string) *fixture {
	f.t.Helper()
	f.Answer("mining.subscribe", subscription)
	f.Answer("mining.authorize", yes)
	f.Expect("mining.extranonce.subscribe")
	return f
}

// job sends a job, and returns it as delivered.
func (f *fixture) job(id string, clean bool) source.Job {
	f.t.Helper()
	f.Notify("mining.notify", notify(id, clean))
	return f.Job()
}

// submit sends a share that the pool answers with the members, and returns its parameters.
func (f *fixture) submit(job source.Job, space uint64, solution sdk.Solution, members string) (string, source.Verdict) {
	f.t.Helper()
	verdict := make(chan source.Verdict, 1)
	go func() { verdict <- job.Template.Submit(f.t.Context(), space, solution) }()
	share := f.Answer("mining.submit", members)
	return string(share.Params), sourcetest.Await(f.t, "the verdict", verdict)
}

func wantTarget(t *testing.T, job source.Job, prefix string) {
	t.Helper()
	if want := prefix + strings.Repeat("0", 64-len(prefix)); job.Target.String() != want {
		t.Errorf("job %s has target %s, want %s", job.ID, job.Target, want)
	}
}

func TestTheLoginGoesOutVerbatim(t *testing.T) {
	f := start(t, unscaled, source.Options{User: "a:b/c", Worker: "rig", Password: "c=BTC,mc=A/B&<d>"})
	if got := f.Answer("mining.subscribe", subscription).Params; string(got) != `["adit/test"]` {
		t.Errorf("subscribed with %s", got)
	}
	if got := f.Expect("mining.authorize").Params; string(got) != `["a:b/c.rig","c=BTC,mc=A/B&<d>"]` {
		t.Errorf("logged in with %s", got)
	}
}

func TestARefusedSubscriptionIsRetriedWithoutParameters(t *testing.T) {
	f := start(t, unscaled, source.Options{})
	f.Answer("mining.subscribe", `"error":[20,"too many parameters"]`)
	if got := f.Answer("mining.subscribe", `"error":[20,"closed for the day"]`).Params; string(got) != `[]` {
		t.Errorf("subscribed again with %s", got)
	}
	sourcetest.WantError(t, f.Err(), "refused mining.subscribe: closed for the day")
}

func TestAJobWaitsForTheLogin(t *testing.T) {
	t.Run("accepted", func(t *testing.T) {
		f := start(t, unscaled, source.Options{})
		f.Notify("mining.notify", notify("early", false))
		early := f.logIn().Job()
		first, _ := early.Template.Space(0)
		same, _ := f.job("late", false).Template.Space(0)
		if !early.Clean || !bytes.Equal(first.Data, same.Data) {
			t.Errorf("got %+v with header %x, want %x", early, first.Data, same.Data)
		}
	})
	t.Run("refused", func(t *testing.T) {
		f := start(t, unscaled, source.Options{})
		f.Answer("mining.subscribe", subscription)
		f.Notify("mining.notify", notify("early", true))
		f.Answer("mining.authorize", `"result":false,"error":null`)
		sourcetest.WantError(t, f.Err(), "refused the login")
		if len(f.Jobs) > 0 {
			t.Error("a job was delivered")
		}
	})
}

func TestTheMultiplierIsTheAlgorithmsTimesTheOperators(t *testing.T) {
	scaled := sdk.Info{DifficultyMultiplier: 65536}
	wantTarget(t, start(t, scaled, source.Options{}).logIn().job("scaled", true), "0000ffff")
	wantTarget(t, start(t, unscaled, source.Options{}).logIn().job("unscaled", true), "00000000ffff")
	wantTarget(t, start(t, scaled, source.Options{DifficultyFactor: 1.0 / 256}).logIn().job("both", true), "000000ffff")
	wantTarget(t, start(t, unscaled, source.Options{DifficultyFactor: 256}).logIn().job("the operator's", true), "000000ffff")
}

func TestDifficultyAppliesFromTheNextJob(t *testing.T) {
	f := start(t, unscaled, source.Options{})
	f.Answer("mining.subscribe", subscription)
	f.Notify("mining.set_difficulty", "[8]")
	f.Notify("mining.notify", notify("A", true))
	f.Notify("mining.set_difficulty", "[2]")
	f.Answer("mining.authorize", yes)
	wantTarget(t, f.Job(), "000000001fffe")
	b := f.job("B", false)
	wantTarget(t, b, "000000007fff8")
	if b.ID != "B" || b.Difficulty != 2 || b.Clean {
		t.Errorf("got %+v", b)
	}
}

func TestFractionalAndAbsurdDifficulties(t *testing.T) {
	f := start(t, sdk.Info{DifficultyMultiplier: 65536}, source.Options{}).logIn()
	f.Notify("mining.set_difficulty", "[1e-9]")
	wantTarget(t, f.job("saturated", true), strings.Repeat("f", 64))
	f.Notify("mining.set_difficulty", `["0.5"]`)
	for i, absurd := range []string{"[0]", "[-1]", "[1e300]", "[1e999]", "[null]", `["NaN"]`, "[[]]", "[]", "{}"} {
		f.Notify("mining.set_difficulty", absurd)
		wantTarget(t, f.job("after "+absurd, true), "0001fffe")
		if got := strings.Count(f.log.String(), "ignoring mining.set_difficulty"); got != i+1 {
			t.Errorf("%d warnings after %s", got, absurd)
		}
	}
}

func TestAPoolThatEnforcesARaiseAtOnce(t *testing.T) {
	weak := sdk.Solution{Digest: sdk.Digest{27: 0x80}}
	strong := sdk.Solution{Digest: sdk.Digest{27: 0x01}}
	for _, strict := range []bool{false, true} {
		f := start(t, unscaled, source.Options{StrictDifficulty: strict}).logIn()
		old := f.job("A", true)
		f.Notify("mining.set_difficulty", "[8]")
		f.job("B", false)
		if strict {
			if got := old.Template.Submit(t.Context(), 0, weak); got.Outcome != source.Stale || !strings.Contains(got.Reason, "held back") {
				t.Errorf("the weak share is %v", got)
			}
		} else if _, got := f.submit(old, 0, weak, `"error":[23,"low difficulty"]`); got != (source.Verdict{Outcome: source.Rejected, Reason: "low difficulty"}) {
			t.Errorf("the weak share is %v", got)
		}
		if _, got := f.submit(old, 0, strong, yes); got.Outcome != source.Accepted {
			t.Errorf("the strong share is %v", got)
		}
	}
}

func TestExtranonce2HasExactlyThePoolsSize(t *testing.T) {
	for _, size := range []int{0, 1, 2, 3, 4, 8, 16} {
		f := start(t, unscaled, source.Options{}).logInWith(fmt.Sprintf(`"result":[[],"aabbccdd",%d]`, size))
		job := f.job("A", true)
		last := uint64(math.MaxUint64) >> (64 - 8*min(size, 8))
		if space, ok := job.Template.Space(last); !ok || space.Start != 0 || space.Count != 1<<32 {
			t.Errorf("size %d: space %d is %+v", size, last, space)
		}
		if _, ok := job.Template.Space(last + 1); ok && size < 8 {
			t.Errorf("size %d: the extranonce wraps round", size)
		}
		extranonce2 := strings.Repeat("00", max(size-8, 0)) + strings.Repeat("ff", min(size, 8))
		want := `["w","A","` + extranonce2 + `","6b38dff3","00000025"]`
		if got, _ := f.submit(job, last, sdk.Solution{Nonce: 0x25}, yes); got != want {
			t.Errorf("submitted %s, want %s", got, want)
		}
	}
}

func TestOneJobRollsWithoutRepeating(t *testing.T) {
	job := start(t, unscaled, source.Options{}).logIn().job("A", true)
	seen := map[string]bool{}
	for n := range uint64(1000) {
		space, _ := job.Template.Space(n)
		if seen[string(space.Data)] {
			t.Fatalf("space %d repeats an earlier one", n)
		}
		seen[string(space.Data)] = true
	}
}

func TestANewExtranonceRebuildsTheNextJob(t *testing.T) {
	f := start(t, unscaled, source.Options{}).logIn()
	before := f.job("A", true)
	want, _ := before.Template.Space(0)
	f.Notify("mining.set_extranonce", `["11223344",2]`)
	after := f.job("A", false)
	kept, _ := before.Template.Space(0)
	rebuilt, _ := after.Template.Space(0)
	if !bytes.Equal(kept.Data, want.Data) || bytes.Equal(rebuilt.Data, want.Data) || !after.Clean {
		t.Errorf("the old job went from %x to %x; the new one is %x, clean: %t", want.Data, kept.Data, rebuilt.Data, after.Clean)
	}
	if got, _ := f.submit(after, 1, sdk.Solution{}, yes); !strings.Contains(got, `"A","0001",`) {
		t.Errorf("submitted %s", got)
	}
}

func TestMalformedSubscriptions(t *testing.T) {
	for result, want := range map[string]string{
		`[]`:                  "has 0 values, needs 3",
		`true`:                "not a list",
		`[[],"abc",4]`:        "extranonce1 is not whole bytes",
		`[[],"aabb",-1]`:      "extranonce2 size",
		`[[],"aabb",1000000]`: "extranonce2 size",
		`[[],"aabb",null]`:    "extranonce2 size",
		`[[],"aabb",1.5]`:     "value 3",

		`[[],"` + strings.Repeat("00", 65) + `",4]`: "extranonce1 has 65 bytes",
	} {
		f := start(t, unscaled, source.Options{})
		f.Answer("mining.subscribe", `"result":`+result)
		sourcetest.WantError(t, f.Err(), want)
	}
}

func TestMalformedMessagesEndTheConnectionWithoutAJob(t *testing.T) {
	spoilt := func(good, bad string) string {
		return `{"method":"mining.notify","params":` + strings.Replace(notify("A", true), good, bad, 1) + `}`
	}
	hash := `"` + strings.Repeat("00", 32) + `"`
	for _, test := range [][2]string{
		{"HTTP/1.1 400 Bad Request", "not JSON-RPC: HTTP/1.1 400"},
		{"null", "not JSON-RPC"},
		{`{"method":7}`, "not JSON-RPC"},
		{strings.Repeat("[", 1<<19), "not JSON-RPC"},
		{spoilt(`"01"`, `"`+strings.Repeat("0", jsonrpc.MaxLine)+`"`), "limit of 1 MiB"},
		{`{"method":"mining.notify","params":["A","B"]}`, "mining.notify: has 2 values, needs 9"},
		{`{"method":"mining.notify"}`, "has 0 values"},
		{`{"method":"mining.set_extranonce","params":["aa",-1]}`, "mining.set_extranonce: the extranonce2 size"},
		{spoilt(`"A"`, `null`), "job id"},
		{spoilt(`abab`, `ab`), "previous hash has 62 digits, not 64"},
		{spoilt(`"01"`, `"0g"`), "first part of the coinbase"},
		{spoilt(`[]`, `["00"]`), "merkle branch has 2 digits"},
		{spoilt(`[]`, `[`+strings.Repeat(hash+",", 32)+hash+`]`), "33 hashes"},
		{spoilt(`"20000000"`, `536870912`), "value 6"},
		{spoilt(`"6b38dff3"`, `"6b38dff300"`), "ntime has 10 digits"},
		{spoilt(`true`, `"yes"`), "value 9"},
	} {
		f := start(t, unscaled, source.Options{}).logIn()
		f.Send(test[0])
		err := f.Err()
		sourcetest.WantError(t, err, test[1])
		if len(f.Jobs) > 0 || len(err.Error()) > 500 {
			t.Errorf("%.80s: %d jobs, and an error of %d bytes", test[0], len(f.Jobs), len(err.Error()))
		}
	}
}
