package stratum

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/sdk"
)

// longestExtranonce bounds each part. The script that holds both has at most 100 bytes.
const longestExtranonce = 64

// extranonce is the pool's part of the coinbase, and the size of the part that it leaves to us.
type extranonce struct {
	prefix string
	size   int
}

// parseExtranonce reads a list that has the prefix and the size after some leading values.
func parseExtranonce(list json.RawMessage, leading ...any) (extranonce, error) {
	var digits string
	var size *int
	values := append(leading, &digits, &size) //nolint:gocritic // leading is not used again.
	if err := jsonrpc.Unpack(list, len(values), values...); err != nil {
		return extranonce{}, err
	}
	var fields header.Fields
	prefix := fields.Bytes("extranonce1", digits)
	switch {
	case fields.Err != nil:
		return extranonce{}, fields.Err
	case len(prefix) > longestExtranonce:
		return extranonce{}, fmt.Errorf("the extranonce1 has %d bytes, more than the limit of %d", len(prefix), longestExtranonce)
	case size == nil || *size < 0 || *size > longestExtranonce:
		return extranonce{}, fmt.Errorf("the extranonce2 size is not from 0 to %d bytes", longestExtranonce)
	}
	return extranonce{string(prefix), *size}, nil
}

// counter returns the n'th extranonce2, or false if n does not fit in it.
func (e extranonce) counter(n uint64) ([]byte, bool) {
	value := new(big.Int).SetUint64(n)
	if value.BitLen() > 8*e.size {
		return nil, false
	}
	return value.FillBytes(make([]byte, e.size)), true
}

// job is a mining.notify with the extranonce and the difficulty that held when it came.
type job struct {
	session    *session
	notify     header.Notify
	extranonce extranonce
	difficulty link.Difficulty
}

func (j *job) Space(n uint64) (source.Space, bool) {
	counter, fits := j.extranonce.counter(n)
	if !fits {
		return source.Space{}, false
	}
	return j.notify.Space(j.session.algorithm.CoinbaseHash, append([]byte(j.extranonce.prefix), counter...)), true
}

func (j *job) Submit(ctx context.Context, n uint64, solution sdk.Solution) source.Verdict {
	s := j.session
	if verdict, held := s.difficulty.HoldBack(solution.Digest); held {
		return verdict
	}
	counter, _ := j.extranonce.counter(n) // It fits, or there would have been no space to search.
	return s.conn.Submit(ctx, jsonrpc.Request{Method: "mining.submit", Params: []any{
		s.options.Login(), j.notify.ID, hex.EncodeToString(counter),
		header.FormatWord(j.notify.Time), header.FormatWord(uint32(solution.Nonce)),
	}})
}
