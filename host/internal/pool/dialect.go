package pool

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/sdk"
)

// dialect is what differs between the work families.
type dialect interface {
	// subscribe returns the extranonce of the n'th connection and the result of its subscription.
	subscribe(n uint64, params json.RawMessage) (extranonce []byte, result any, err error)
	// notify returns the parameters of mining.notify.
	notify(j job, clean bool) []any
	// rebuild returns what a miner must have hashed, given the parameters of its mining.submit.
	rebuild(j job, extranonce []byte, params json.RawMessage) (sdk.Setup, []byte, error)
}

const (
	extranonce2Size = 4
	// longestTimeRoll is how many seconds a node lets a header's time run ahead.
	longestTimeRoll = 2 * 60 * 60
)

type headerDialect struct{ coinbaseHash sdk.CoinbaseHash }

func (headerDialect) subscribe(n uint64, _ json.RawMessage) ([]byte, any, error) {
	extranonce := binary.BigEndian.AppendUint32(nil, uint32(n))
	id := hex.EncodeToString(extranonce)
	subscriptions := [][]string{{"mining.set_difficulty", id}, {"mining.notify", id}}
	return extranonce, []any{subscriptions, id, extranonce2Size}, nil
}

// template makes a block whose coinbase pays nothing. It has the job's id in it, or a job that
// only changes the difficulty would be searched a second time.
func (headerDialect) template(j job) header.Template {
	tag := fmt.Appendf(nil, "adit %d %s", j.block.height, j.id)
	oneInput := slices.Concat(sdk.MustHex("0100000001"), make([]byte, 32), sdk.MustHex("ffffffff"))
	return header.Template{
		Version:        0x20000000,
		Time:           uint32(j.block.began.Unix()),
		Bits:           0x1a00ffff,
		Previous:       j.block.parent,
		CoinbasePrefix: slices.Concat(oneInput, []byte{byte(1 + len(tag) + 1 + 8), byte(len(tag))}, tag, []byte{8}),
		CoinbaseSuffix: sdk.MustHex("ffffffff" + "01" + "0000000000000000" + "016a" + "00000000"),
		Branch:         []header.Hash{sha256.Sum256(j.block.parent[:])},
	}
}

func (d headerDialect) notify(j job, clean bool) []any {
	return header.Notify{ID: j.id, Template: d.template(j), Clean: clean}.Params()
}

func (d headerDialect) rebuild(j job, extranonce []byte, params json.RawMessage) (sdk.Setup, []byte, error) {
	var worker, id, counterDigits, timeDigits, nonceDigits string
	if err := jsonrpc.Unpack(params, 5, &worker, &id, &counterDigits, &timeDigits, &nonceDigits); err != nil {
		return sdk.Setup{}, nil, err
	}
	var fields header.Fields
	counter := fields.Bytes("extranonce2", counterDigits)
	time := fields.Word("ntime", timeDigits)
	nonce := fields.Word("nonce", nonceDigits)
	template := d.template(j)
	switch {
	case fields.Err != nil:
		return sdk.Setup{}, nil, fields.Err
	case len(counter) != extranonce2Size:
		return sdk.Setup{}, nil, fmt.Errorf("the extranonce2 has %d bytes, not %d", len(counter), extranonce2Size)
	case time < template.Time || time > template.Time+longestTimeRoll:
		return sdk.Setup{}, nil, errors.New("the ntime is out of range")
	}
	template.Time = time
	return sdk.Setup{}, sdk.Header.Input(template.Header(d.coinbaseHash, slices.Concat(extranonce, counter)), uint64(nonce)), nil
}

const ethereumStratum = "EthereumStratum/1.0.0"

type ethashDialect struct{ seed [32]byte }

func (ethashDialect) subscribe(n uint64, params json.RawMessage) ([]byte, any, error) {
	var agent, protocol string
	if jsonrpc.Unpack(params, 2, &agent, &protocol) != nil || protocol != ethereumStratum {
		return nil, nil, errors.New("this pool speaks " + ethereumStratum)
	}
	extranonce := binary.BigEndian.AppendUint32(nil, uint32(n))[1:] // The most that the dialect allows.
	id := hex.EncodeToString(extranonce)
	return extranonce, []any{[]string{"mining.notify", id, ethereumStratum}, id}, nil
}

func (ethashDialect) headerHash(j job) []byte {
	hash := sha256.Sum256(append(j.block.parent[:], j.id...))
	return hash[:]
}

func (d ethashDialect) notify(j job, clean bool) []any {
	return []any{j.id, hex.EncodeToString(d.seed[:]), hex.EncodeToString(d.headerHash(j)), clean}
}

func (d ethashDialect) rebuild(j job, extranonce []byte, params json.RawMessage) (sdk.Setup, []byte, error) {
	var worker, id, digits string
	if err := jsonrpc.Unpack(params, 3, &worker, &id, &digits); err != nil {
		return sdk.Setup{}, nil, err
	}
	suffix, err := hex.DecodeString(digits)
	if want := 8 - len(extranonce); err != nil || len(suffix) != want {
		return sdk.Setup{}, nil, fmt.Errorf("the nonce is not %d hexadecimal digits", 2*want)
	}
	nonce := binary.BigEndian.Uint64(slices.Concat(extranonce, suffix))
	return sdk.Setup{Seed: d.seed[:]}, sdk.Ethash.Input(d.headerHash(j), nonce), nil
}
