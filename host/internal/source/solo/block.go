package solo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/sdk"
)

// knownRules are the soft forks that change how a block is put together, and that this package follows.
var knownRules = []string{"segwit", "mweb"}

type templateRequest struct {
	Rules      []string `json:"rules"`
	LongPollID string   `json:"longpollid,omitempty"`
}

// template is the result of getblocktemplate (BIP 22, 23 and 145).
type template struct {
	Capabilities, Rules []string
	LongPollID          string

	Version           int32
	Height, CurTime   uint32
	PreviousBlockHash string
	Bits, Target      string
	CoinbaseValue     *uint64
	WitnessCommitment string `json:"default_witness_commitment"`
	Transactions      []struct{ Data, TxID string }
	MWEB              string
}

// payee is what makes a coinbase this miner's own.
type payee struct {
	script []byte
	// salt keeps rigs that pay one address from searching the same headers.
	salt [8]byte
}

// counterSize is the length of the extranonce, which is the number of the space.
const counterSize = 8

// job is a block that lacks only its extranonce and its nonce.
type job struct {
	node   *Node
	height uint32
	target sdk.Target
	header header.Template
	// hasWitness says that the coinbase commits to witness data, and so needs a witness itself.
	hasWitness   bool
	transactions uint64
	// tail is all that follows the coinbase.
	tail []byte
	// solved is set while a block of this job is on its way, and after unless the node rejects it.
	solved atomic.Bool
}

func newJob(node *Node, t *template, payee payee) (*job, error) {
	for _, rule := range t.Rules {
		if name, binding := strings.CutPrefix(rule, "!"); binding && !slices.Contains(knownRules, name) {
			return nil, fmt.Errorf("the chain's rule %q is not supported", source.Printable(name))
		}
	}
	if t.CoinbaseValue == nil || t.Height == 0 {
		return nil, errors.New("it has no coinbasevalue or no height")
	}
	var fields header.Fields
	j := &job{
		node:         node,
		height:       t.Height,
		target:       fields.Hash("target", t.Target),
		hasWitness:   t.WitnessCommitment != "",
		transactions: uint64(1 + len(t.Transactions)),
		header: header.Template{
			Version:  uint32(t.Version),
			Time:     t.CurTime,
			Bits:     fields.Word("bits", t.Bits),
			Previous: reversed(fields.Hash("previousblockhash", t.PreviousBlockHash)),
		},
	}
	j.header.CoinbasePrefix, j.header.CoinbaseSuffix = coinbase(t.Height, *t.CoinbaseValue, payee, fields.Bytes("witness commitment", t.WitnessCommitment))

	ids := make([]header.Hash, len(t.Transactions))
	for i, transaction := range t.Transactions {
		data := fields.Bytes("data of a transaction", transaction.Data)
		j.tail = append(j.tail, data...)
		if transaction.TxID == "" { // Nodes from before segwit give none, and have no witness to leave out.
			ids[i] = header.SHA256d(data)
		} else {
			ids[i] = reversed(fields.Hash("txid", transaction.TxID))
		}
	}
	j.header.Branch = header.MerkleBranch(ids)
	if t.MWEB != "" {
		const present = 1
		j.tail = append(append(j.tail, present), fields.Bytes("mweb", t.MWEB)...)
	}
	if fields.Err == nil && j.target == (sdk.Target{}) {
		return nil, errors.New("its target is 0")
	}
	return j, fields.Err
}

func (j *job) Space(n uint64) (source.Space, bool) {
	return j.header.Space(j.node.algorithm.CoinbaseHash, counter(n)), true
}

func counter(n uint64) []byte { return binary.LittleEndian.AppendUint64(nil, n) }

// block serialises the whole block.
func (j *job) block(extranonce []byte, nonce uint64) []byte {
	data := j.header.Header(j.node.algorithm.CoinbaseHash, extranonce)
	coinbase := j.header.Coinbase(extranonce)
	if j.hasWitness {
		coinbase = withWitness(coinbase)
	}
	return slices.Concat(sdk.Header.Input(data, nonce), compactSize(j.transactions), coinbase, j.tail)
}

// coinbase returns the transaction, without witness data, on either side of the extranonce.
func coinbase(height uint32, value uint64, payee payee, commitment []byte) (prefix, suffix []byte) {
	version := []byte{1, 0, 0, 0}
	allOnes := bytes.Repeat([]byte{0xff}, 4)
	noOutpoint := append(make([]byte, 32), allOnes...)
	// The script pushes the height, and then the salt and the extranonce as one item.
	script := slices.Concat(pushHeight(height), []byte{byte(len(payee.salt) + counterSize)}, payee.salt[:])
	prefix = slices.Concat(version, compactSize(1), noOutpoint, compactSize(uint64(len(script)+counterSize)), script)

	outputs := [][]byte{output(value, payee.script)}
	if len(commitment) > 0 {
		outputs = append(outputs, output(0, commitment))
	}
	sequence, lockTime := allOnes, make([]byte, 4)
	return prefix, slices.Concat(sequence, compactSize(uint64(len(outputs))), slices.Concat(outputs...), lockTime)
}

func output(value uint64, script []byte) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, value), compactSize(uint64(len(script))), script)
}

// withWitness adds the one witness item, of 32 zeros, that the node's commitment assumes (BIP 141).
func withWitness(coinbase []byte) []byte {
	const versionSize, lockTimeSize = 4, 4
	markerAndFlag := []byte{0, 1}
	witness := slices.Concat(compactSize(1), compactSize(32), make([]byte, 32))
	end := len(coinbase) - lockTimeSize
	return slices.Concat(coinbase[:versionSize], markerAndFlag, coinbase[versionSize:end], witness, coinbase[end:])
}

// pushHeight returns the shortest script that pushes the height, which is what BIP 34 demands.
func pushHeight(height uint32) []byte {
	const op1 = 0x51
	if height <= 16 {
		return []byte{op1 + byte(height) - 1}
	}
	number := bytes.TrimRight(binary.LittleEndian.AppendUint32(nil, height), "\x00")
	if number[len(number)-1] >= 0x80 { // The top bit would be read as a minus sign.
		number = append(number, 0)
	}
	return append([]byte{byte(len(number))}, number...)
}

// compactSize encodes a count or a length, which in a block is below 2^32.
func compactSize(n uint64) []byte {
	switch {
	case n < 0xfd:
		return []byte{byte(n)}
	case n <= math.MaxUint16:
		return binary.LittleEndian.AppendUint16([]byte{0xfd}, uint16(n))
	default:
		return binary.LittleEndian.AppendUint32([]byte{0xfe}, uint32(n))
	}
}

// reversed converts between a header's byte order and the one in which nodes print hashes.
func reversed(hash header.Hash) header.Hash {
	slices.Reverse(hash[:])
	return hash
}
