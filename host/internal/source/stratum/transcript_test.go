package stratum_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/crypto/scrypt"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/sourcetest"
	"github.com/adit-miner/adit/sdk"
)

// The transcripts were recorded from foundation-stratum 0.0.42, one with cpuminer 2.5.1 as the miner.
func TestTranscripts(t *testing.T) {
	for name, want := range map[string]string{
		"stratum-v1-cpuminer-to-foundation": "[accepted accepted stale]",
		"stratum-v1-scrypt-foundation":      "[rejected/weak rejected/weak accepted/weak accepted stale accepted accepted]",
	} {
		t.Run(name, func(t *testing.T) {
			r := replay{t: t, entries: sourcetest.Transcript(t, "testdata/"+name+".jsonl")}
			r.run()
			if got := fmt.Sprint(r.outcomes); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

// replay plays the pool's side of a transcript, and has the source send the recorded shares.
type replay struct {
	t       *testing.T
	entries []sourcetest.Entry
	f       *fixture
	jobs    map[string]source.Job
	// header is what the recorder computed for the next share, if anything.
	header string
	// outcomes are marked weak where the share misses the job's target.
	outcomes []string
}

func (r *replay) run() {
	for at, entry := range r.entries {
		message := r.message(at)
		switch {
		case entry.Header != "":
			r.header = entry.Header
		case message.Method == "mining.subscribe":
			r.f = start(r.t, sdk.Info{DifficultyMultiplier: 65536}, source.Options{}).logInWith(r.answerTo(at))
			r.jobs = map[string]source.Job{}
		case entry.Dir == "s2c" && message.Method != "":
			r.f.Send(entry.Line)
			if message.Method == "mining.notify" {
				job := r.f.Job()
				r.jobs[job.ID] = job
			}
		case message.Method == "mining.submit" && !isMistake[entry.Note]:
			r.share(message, r.answerTo(at))
		}
	}
}

// isMistake marks the recorded shares that the source has no way to make.
var isMistake = map[string]bool{"before authorize": true, "short extranonce2": true, "old ntime": true}

func (r *replay) message(at int) (message sourcetest.Message) {
	_ = json.Unmarshal([]byte(r.entries[at].Line), &message) // A note has no line.
	return message
}

// answerTo returns the members of the first reply after a request.
func (r *replay) answerTo(at int) string {
	for r.entries[at].Dir != "s2c" || r.message(at).Method != "" {
		at++
	}
	reply := r.message(at)
	return fmt.Sprintf(`"result":%s,"error":%s`, reply.Result, reply.Error)
}

func (r *replay) share(recorded sourcetest.Message, answer string) {
	var params []string
	if err := json.Unmarshal(recorded.Params, &params); err != nil {
		r.t.Fatal(err)
	}
	job := r.jobs[params[1]]
	n, _ := strconv.ParseUint(params[2], 16, 64)
	nonce, _ := strconv.ParseUint(params[4], 16, 32)
	space, _ := job.Template.Space(n)
	header := sdk.Header.Input(space.Data, nonce)
	if r.header != "" && hex.EncodeToString(header) != r.header {
		r.t.Errorf("got header %x, want %s", header, r.header)
	}
	r.header = ""

	sent, verdict := r.f.submit(job, n, sdk.Solution{Nonce: nonce}, answer)
	if want := strings.ReplaceAll(string(recorded.Params), " ", ""); sent != want {
		r.t.Errorf("submitted %s, want %s", sent, want)
	}
	outcome := verdict.Outcome.String()
	if digest, _ := scrypt.Key(header, header, 1024, 1, 1, 32); !job.Target.MetBy(sdk.Digest(digest), sdk.LittleEndian) {
		outcome += "/weak"
	}
	r.outcomes = append(r.outcomes, outcome)
}
