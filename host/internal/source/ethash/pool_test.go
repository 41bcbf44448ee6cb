package ethash

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

const (
	yes     = `"result":true`
	refusal = `"result":null,"error":{"code":-3,"message":"Method not found"}`
)

func getWork(target, rest string) string {
	return fmt.Sprintf(`"result":["0x%s","0x%s","%s"%s]`, hash("11"), hash("22"), target, rest)
}

func plainJob(id, header string) string {
	return fmt.Sprintf(`[%s,"0x%s","0x%s","0x00ff%s"]`, id, hash(header), hash("22"), hash("00")[4:])
}

func niceJob(id, header, seed string, clean bool) string {
	return fmt.Sprintf(`[%q,%q,%q,%t]`, id, hash(seed), hash(header), clean)
}

func greetNice(peer *sourcetest.Peer, prefix string) {
	peer.Answer("mining.subscribe", fmt.Sprintf(`"result":[["mining.notify","1","EthereumStratum/1.0.0"],%q]`, prefix))
	peer.Answer("mining.authorize", yes)
	peer.Expect("mining.extranonce.subscribe")
}

func greetProxy(peer *sourcetest.Peer) {
	peer.Answer("eth_submitLogin", yes)
	peer.Answer("eth_getWork", getWork("0xffff", ""))
}

func TestPlainStratum(t *testing.T) {
	r := start(t, "stratum+tcp://"+address+".rig:c=ETC,d=1@", func(o *source.Options) { o.ReportHashrate = true })
	r.Accept().Answer("mining.subscribe", yes)
	r.Accept().Answer("eth_submitLogin", refusal)
	peer := r.Accept()
	equal(t, "subscription", string(peer.Answer("mining.subscribe", yes).Params), "[]")
	peer.Notify("mining.notify", plainJob("7", "11")) // It comes before the login is accepted.
	equal(t, "login", string(peer.Answer("mining.authorize", yes).Params), `["`+address+`.rig","c=ETC,d=1"]`)
	job := r.Job()
	equal(t, "job", describe(job), "7: header 11111111, seed 22222222, height 0, clean true")

	verdict := submit(t, job, sdk.Solution{Nonce: 0xbeef, Extra: sdk.MustHex(hash("0a"))})
	equal(t, "share", string(peer.Answer("mining.submit", yes).Params),
		fmt.Sprintf(`[%q,7,"0x000000000000beef","0x%s","0x%s"]`, address, hash("11"), hash("0a")))
	equal(t, "outcome", verdict().Outcome, source.Accepted)
	job.Template.(source.HashrateReporter).ReportHashrate(t.Context(), 0)
	equal(t, "report", string(peer.Expect("eth_submitHashrate").Params), `["0x0","0x`+hash("ab")+`"]`)
}

func TestDetectionIsRemembered(t *testing.T) {
	for name, snub := range map[string]func(*sourcetest.Peer){
		"an error":          func(p *sourcetest.Peer) { p.Answer("mining.subscribe", refusal) },
		"an error with 999": func(p *sourcetest.Peer) { p.Send(`{"id":999,` + refusal + `}`) },
		"a hang-up":         func(p *sourcetest.Peer) { p.Close() },
		"no JSON":           func(p *sourcetest.Peer) { p.Send("go away") },
		"silence":           func(*sourcetest.Peer) {},
		"plain stratum's job": func(p *sourcetest.Peer) {
			p.Answer("mining.subscribe", `"result":[null,"ab",4]`)
			p.Answer("mining.authorize", yes)
			p.Notify("mining.notify", plainJob(`"a"`, "33"))
		},
		"plain stratum's job without 0x": func(p *sourcetest.Peer) {
			p.Answer("mining.subscribe", `"result":[null,"ab",4]`)
			p.Answer("mining.authorize", yes)
			p.Notify("mining.notify", strings.ReplaceAll(plainJob(`"a"`, "33"), "0x", ""))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := start(t, "wallet@")
			snub(r.Accept())
			peer := r.Accept()
			greetProxy(peer)
			equal(t, "job", r.Job().ID, "11111111")
			peer.Close()
			sourcetest.WantError(t, r.Err(), "closed")

			again := sourcetest.Run(t, r.source)
			greetProxy(r.Accept())
			equal(t, "job after reconnecting", again.Job().ID, "11111111")
			equal(t, "announcements", strings.Count(r.log.String(), "the pool speaks eth-proxy"), 1)
		})
	}
}

func TestDetectionGetsPastALoginThatBringsNoWork(t *testing.T) {
	r := start(t, "wallet@")
	r.Accept().Answer("mining.subscribe", yes)
	peer := r.Accept()
	peer.Answer("eth_submitLogin", yes)
	peer.Answer("eth_getWork", yes)
	r.Stop() // As the rig does when no job comes.
	_ = r.Err()

	again := sourcetest.Run(t, r.source)
	peer = r.Accept()
	equal(t, "subscription", string(peer.Answer("mining.subscribe", yes).Params), "[]")
	peer.Answer("mining.authorize", yes)
	peer.Notify("mining.notify", plainJob("7", "11"))
	equal(t, "job", again.Job().ID, "7")
}

func TestDetectionKeepsThePoolsReason(t *testing.T) {
	r := start(t, "stratum+tcp://nobody@")
	r.Accept().Answer("mining.subscribe", refusal)
	r.Accept().Answer("eth_submitLogin", `"error":{"code":-1,"message":"Invalid login"}`)
	r.Accept().Answer("mining.subscribe", refusal)
	sourcetest.WantError(t, r.Err(), "as eth-proxy: the pool refused the login: Invalid login")

	// A pool that has named its dialect is not troubled with the others.
	r = start(t, "stratum+tcp://nobody@")
	peer := r.Accept()
	peer.Answer("mining.subscribe", `"result":[["mining.notify","1","EthereumStratum/1.0.0"],"ab"]`)
	peer.Answer("mining.authorize", `"error":[24,"unknown wallet"]`)
	sourcetest.WantError(t, r.Err(), "unknown wallet")
}

func TestPrefixBoundsTheNonces(t *testing.T) {
	for prefix, want := range map[string]string{
		"00007545":        "0000754500000000+100000000",
		"FfF":             "fff0000000000000+10000000000000",
		"0":               "0000000000000000+1000000000000000",
		"fffffffffffffff": "fffffffffffffff0+10",
		"":                "55d5d5d5d5d5d5d5+8000000000000000",
	} {
		r := start(t, "stratum2+tcp://wallet@")
		peer := r.Accept()
		greetNice(peer, prefix)
		peer.Notify("mining.notify", niceJob("a", "11", "22", true))
		job := r.Job()
		equal(t, "nonces", nonces(job), want)
		if _, more := job.Template.Space(1); more {
			t.Error("a job has a second space, so its nonces would be searched again")
		}
		space, _ := job.Template.Space(0)
		submit(t, job, sdk.Solution{Nonce: space.Start})
		equal(t, "share", string(peer.Expect("mining.submit").Params), fmt.Sprintf(`["wallet","a",%q]`, want[len(prefix):nonceDigits]))
	}
}

func TestMinersWithoutAPrefixStartApart(t *testing.T) {
	if first, second := newIdentity(), newIdentity(); first.firstNonce() == second.firstNonce() {
		t.Error("two miners start at the same nonce")
	}
}

func TestChangesApplyFromTheNextJob(t *testing.T) {
	r := start(t, "stratum2+tcp://wallet@", func(o *source.Options) { o.StrictDifficulty = true })
	peer := r.Accept()
	greetNice(peer, "aa")
	peer.Notify("mining.notify", niceJob("a", "11", "22", true))
	peer.Notify("mining.set_difficulty", "[2]")
	peer.Notify("mining.set_difficulty", "[-1]")
	peer.Notify("mining.notify", niceJob("b", "12", "22", false))
	peer.Notify("mining.set_extranonce", `["bb"]`)
	peer.Notify("mining.notify", niceJob("b", "12", "22", false))
	peer.Notify("mining.notify", niceJob("c", "13", "23", false))
	var first source.Job
	for _, want := range []string{
		"a 00000000ffff aa true", "b 000000007fff aa false", "b 000000007fff bb true", "c 000000007fff bb true",
	} {
		job := r.Job()
		equal(t, "job", fmt.Sprintf("%s %x %.2s %t", job.ID, job.Target[:6], nonces(job), job.Clean), want)
		if first.Template == nil {
			first = job
		}
	}
	weak := sdk.Solution{Digest: sdk.Digest(first.Target)}
	equal(t, "a share under the raised difficulty", submit(t, first, weak)().Outcome, source.Stale)
}

func TestPushedJobsAreNotReplies(t *testing.T) {
	const short = "0112e0be826d694b2e62d01511f12a6061fbaec8bc02357593e70e52ba"
	r := start(t, "stratum1+tcp://wallet@")
	peer := r.Accept()
	greetProxy(peer)
	verdict := submit(t, r.Job(), sdk.Solution{})
	share := peer.Expect("eth_submitWork")

	peer.Send(`{"id":0,` + getWork("0x"+short, "") + `}`)
	equal(t, "a target of 58 digits", r.Job().Target.String(), "000000"+short)
	peer.Send(fmt.Sprintf(`{"id":%s,%s}`, share.ID, getWork("0x"+short[1:]+"00", "")))
	equal(t, "a target of 59 digits", r.Job().Target.String(), "00000"+short[1:]+"00")
	peer.Send(fmt.Sprintf(`{"id":%s,%s}`, share.ID, yes))
	equal(t, "outcome", verdict().Outcome, source.Accepted)
}

// Only the plugin knows which seeds and heights exist, so they must reach it as they came.
func TestHeightsArePassedOn(t *testing.T) {
	for height, want := range map[string]uint64{
		`"0x10"`: 16, `"010"`: 10, `12600000`: 12600000, `""`: 0, `null`: 0, `true`: 0, `-5`: 0,
		`"0x185a6ddb4f10"`: 0x185a6ddb4f10, `"0x` + hash("ff") + `"`: math.MaxUint64,
	} {
		w, err := parseGetWork([]byte(strings.TrimPrefix(getWork("0xff", ","+height), `"result":`)))
		setup := w.job(true, nil).Setup
		if err != nil || !setup.Equal(sdk.Setup{Seed: sdk.MustHex(hash("22")), Height: want, HasHeight: want > 0}) {
			t.Errorf("height %s: got %+v, %v", height, setup, err)
		}
	}
}

func TestMalformedJobsEndTheConnection(t *testing.T) {
	for want, result := range map[string]string{
		"the target is 0":                   getWork("0x0", ""),
		"the target has 66 digits":          getWork(hash("ff")+"ff", ""),
		"the target is not whole bytes":     getWork("0xzz", ""),
		"malformed job: has 0 values":       `"result":[]`,
		"the seed has 2 digits, not 64":     `"result":["` + hash("11") + `","0x01","0xff"]`,
		"the header hash has 0 digits, not": `"result":[null,null,null]`,
	} {
		r := start(t, "stratum1+tcp://wallet@")
		peer := r.Accept()
		peer.Answer("eth_submitLogin", yes)
		peer.Answer("eth_getWork", result)
		sourcetest.WantError(t, r.Err(), want)
		equal(t, "jobs", len(r.Jobs), 0)
	}
	for want, message := range map[string][2]string{
		"has 2 values":       {"mining.notify", `["a","b"]`},
		"the seed has 2":     {"mining.notify", `["a","00","` + hash("11") + `",true]`},
		"leaves none":        {"mining.set_extranonce", `["0123456789abcdef"]`},
		"is not hexadecimal": {"mining.set_extranonce", `["-1"]`},
	} {
		r := start(t, "stratum2+tcp://wallet@")
		peer := r.Accept()
		greetNice(peer, "")
		peer.Notify(message[0], message[1])
		sourcetest.WantError(t, r.Err(), want)
	}
}

func TestReportsAreSentOnlyOnRequest(t *testing.T) {
	r := start(t, "stratum1+tcp://wallet@")
	peer := r.Accept()
	greetProxy(peer)
	job := r.Job()
	job.Template.(source.HashrateReporter).ReportHashrate(t.Context(), 500)
	submit(t, job, sdk.Solution{})
	peer.Expect("eth_submitWork")
}

func TestAccount(t *testing.T) {
	for _, c := range []struct{ user, worker, path, wantUser, wantWorker string }{
		{user: address + ".rig-1", wantUser: address, wantWorker: "rig-1"},
		{user: address, worker: "rig", wantWorker: "rig"},
		{user: address + ".rig", worker: "other", wantWorker: "other"},
		{user: address + ".rig/me@example.org"},
		{user: "name.rig"},
		{user: address, path: "/rig/me@example.org", wantUser: address + "/rig/me@example.org"},
	} {
		p := Pool{options: source.Options{User: c.user, Worker: c.worker, URL: source.URL{Path: c.path}}}
		user, worker := p.account()
		equal(t, "user", user, cmp.Or(c.wantUser, c.user))
		equal(t, "worker", worker, c.wantWorker)
	}
}

// FuzzMessages wants every job that any dialect makes of any message to be fit to mine.
func FuzzMessages(f *testing.F) {
	f.Add("ab", niceJob("a", "11", "22", true))
	f.Add("", plainJob("7", "11"))
	f.Add("0x1", strings.TrimPrefix(getWork("0xff", `,"0x10"`), `"result":`))
	p, err := NewPool(sourcetest.Options(f, "stratum2+tcp://127.0.0.1:1"), algorithm, source.Env{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, prefix, list string) {
		for _, d := range []*dialect{ethereumStratum, ethProxy, plainStratum} {
			s := &session{Pool: p, dialect: d, loggedIn: true, difficulty: p.link.NewGauge()}
			s.prefix, _ = parsePrefix(prefix)
			s.deliver = func(job source.Job) {
				space, _ := job.Template.Space(0)
				err := sdk.Ethash.CheckWork(sdk.Work{Data: space.Data, Start: space.Start, Count: space.Count})
				if err != nil || space.Count == 0 || job.Target == (sdk.Target{}) {
					t.Errorf("%s: %+v, %+v, %v", d.name, job, space, err)
				}
			}
			_ = s.handle(jsonrpc.Message{Method: "mining.notify", Params: []byte(list), Raw: []byte("{}")})
			_ = s.handle(jsonrpc.Message{Result: []byte(list)})
		}
	})
}
