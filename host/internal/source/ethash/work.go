// Package ethash mines the ethash family: on a pool, in the three dialects that pools speak, and
// on a node, by getwork. It passes seeds and heights on, and leaves their meaning to the plugin.
package ethash

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/sdk"
)

// work is a job as any dialect gives it. Equal works are the same job.
type work struct {
	// id is the pool's name for the job, as JSON. Two of the dialects have none.
	id           string
	header, seed [32]byte
	// height is 0 if it is not known.
	height     uint64
	difficulty link.Difficulty
	// prefix is the leading hexadecimal digits of every nonce.
	prefix string
}

// parseWork reads the three values that every dialect but EthereumStratum sends.
func parseWork(headerHash, seed, target string) (work, error) {
	var fields header.Fields
	target = unprefixed(target)
	target = strings.Repeat("0", max(2*len(sdk.Target{})-len(target), 0)) + target
	w := work{
		header: fields.Hash("header hash", unprefixed(headerHash)),
		seed:   fields.Hash("seed", unprefixed(seed)),
	}
	value := sdk.Target(fields.Hash("target", target))
	if fields.Err == nil && value == (sdk.Target{}) {
		return work{}, errors.New("the target is 0")
	}
	w.difficulty = link.Difficulty{Value: value.HashesPerSolution(), Target: value}
	return w, fields.Err
}

// parseGetWork reads the result of eth_getWork.
func parseGetWork(result json.RawMessage) (work, error) {
	var headerHash, seed, target string
	var height json.RawMessage
	if err := jsonrpc.Unpack(result, 3, &headerHash, &seed, &target, &height); err != nil {
		return work{}, err
	}
	w, err := parseWork(headerHash, seed, target)
	w.height = parseHeight(height)
	return w, err
}

// parseHeight reads a number that may be in quotes, and hexadecimal if it starts with 0x. A height
// is optional, so anything else gives 0. One too large saturates, for the plugin to refuse.
func parseHeight(raw json.RawMessage) uint64 {
	base := 10
	digits, hexadecimal := strings.CutPrefix(strings.Trim(string(raw), `"`), "0x")
	if hexadecimal {
		base = 16
	}
	height, _ := strconv.ParseUint(digits, base, 64)
	return height
}

func unprefixed(digits string) string { return strings.TrimPrefix(digits, "0x") }

// job returns the work as the rig takes it.
func (w work) job(clean bool, template source.Template) source.Job {
	id := fmt.Sprintf("%x", w.header[:4])
	if w.id != "" {
		id = source.Printable(strings.Trim(w.id, `"`))
	}
	return source.Job{
		ID:         id,
		Target:     w.difficulty.Target,
		Setup:      sdk.Setup{Seed: w.seed[:], Height: w.height, HasHeight: w.height > 0},
		Difficulty: w.difficulty.Value,
		Clean:      clean,
		Template:   template,
	}
}

// voids reports whether finds for an earlier job are worthless now. A new block alone does not
// make them so: they can still become uncles, and pools pay for that.
func (w work) voids(earlier *work) bool {
	return earlier == nil || w.seed != earlier.seed || w.prefix != earlier.prefix
}

// nonceDigits is the length of a nonce in hexadecimal.
const nonceDigits = 16

// space returns the n'th space of a job, which has just one: its header hash cannot be varied.
func (w work) space(n uint64, miner identity) (source.Space, bool) {
	space := source.Space{Data: w.header[:], Start: miner.firstNonce(), Count: 1 << 63}
	if w.prefix != "" {
		prefix, _ := strconv.ParseUint(w.prefix, 16, 64) // parsePrefix has checked it.
		space.Count = 1 << (4 * (nonceDigits - len(w.prefix)))
		space.Start = prefix * space.Count
	}
	return space, n == 0
}

// proof returns the parameters of eth_submitWork. Nodes and pools want every digit, in lower case.
func (w work) proof(solution sdk.Solution) []any {
	return []any{fmt.Sprintf("0x%016x", solution.Nonce), fmt.Sprintf("%#x", w.header), fmt.Sprintf("%#x", solution.Extra)}
}

// identity sets a miner apart from the others on its pool or node, which all get the same work.
type identity [32]byte

func newIdentity() (id identity) {
	rand.Read(id[:])
	return id
}

// firstNonce is in the lower half of the nonces, so that half of them lie ahead.
func (id identity) firstNonce() uint64 { return binary.BigEndian.Uint64(id[:]) >> 1 }

// hashrate returns the parameters of eth_submitHashrate. geth refuses a rate with leading zeros.
func (id identity) hashrate(hashesPerSecond float64) []any {
	return []any{fmt.Sprintf("%#x", uint64(hashesPerSecond)), fmt.Sprintf("%#x", id[:])}
}
