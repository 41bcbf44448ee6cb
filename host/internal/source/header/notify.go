package header

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
)

// longestBranch is that of a block with four billion transactions.
const longestBranch = 32

// Notify is a job as Stratum's mining.notify carries it.
type Notify struct {
	// ID is a string or a [json.Number], and goes back to the pool as it came.
	ID any
	Template
	Clean bool
}

// Params returns the parameters of mining.notify.
func (n Notify) Params() []any {
	previous := swapWords(n.Previous)
	branch := make([]string, len(n.Branch))
	for i, sibling := range n.Branch {
		branch[i] = hex.EncodeToString(sibling[:])
	}
	return []any{
		n.ID, hex.EncodeToString(previous[:]), hex.EncodeToString(n.CoinbasePrefix), hex.EncodeToString(n.CoinbaseSuffix),
		branch, FormatWord(n.Version), FormatWord(n.Bits), FormatWord(n.Time), n.Clean,
	}
}

// ParseNotify reads the parameters of mining.notify.
func ParseNotify(params json.RawMessage) (Notify, error) {
	var n Notify
	var id json.RawMessage
	var previous, prefix, suffix, version, bits, time string
	var branch []string
	if err := jsonrpc.Unpack(params, 9, &id, &previous, &prefix, &suffix, &branch, &version, &bits, &time, &n.Clean); err != nil {
		return Notify{}, err
	}
	var err error
	if n.ID, err = parseID(id); err != nil {
		return Notify{}, err
	}
	if len(branch) > longestBranch {
		return Notify{}, fmt.Errorf("the merkle branch has %d hashes, more than the limit of %d", len(branch), longestBranch)
	}
	var fields Fields
	n.Previous = swapWords(fields.Hash("previous hash", previous))
	n.CoinbasePrefix = fields.Bytes("first part of the coinbase", prefix)
	n.CoinbaseSuffix = fields.Bytes("second part of the coinbase", suffix)
	for _, sibling := range branch {
		n.Branch = append(n.Branch, fields.Hash("merkle branch", sibling))
	}
	n.Version = fields.Word("version", version)
	n.Bits = fields.Word("nbits", bits)
	n.Time = fields.Word("ntime", time)
	return n, fields.Err
}

func parseID(raw json.RawMessage) (any, error) {
	var text string
	if raw[0] == '"' {
		err := json.Unmarshal(raw, &text)
		return text, err
	}
	var number json.Number
	if json.Unmarshal(raw, &number) != nil || number == "" {
		return nil, errors.New("the job id is neither a string nor a number")
	}
	return number, nil
}

// swapWords converts a previous hash between the header's byte order and Stratum's.
func swapWords(hash Hash) Hash {
	for word := range slices.Chunk(hash[:], 4) {
		slices.Reverse(word)
	}
	return hash
}

// FormatWord writes a version, bits, time or nonce as Stratum does.
func FormatWord(word uint32) string { return fmt.Sprintf("%08x", word) }

// Fields decodes a message's hexadecimal fields, and keeps the first failure.
type Fields struct {
	// Err names the first malformed field. The values of such fields are zero.
	Err error
}

// Bytes decodes a field of any length.
func (f *Fields) Bytes(name, digits string) []byte {
	decoded, err := hex.DecodeString(digits)
	if err != nil {
		f.fail("the %s is not whole bytes in hexadecimal", name)
		return nil
	}
	return decoded
}

// Hash decodes 32 bytes, in the order written.
func (f *Fields) Hash(name, digits string) Hash { return Hash(f.sized(name, digits, len(Hash{}))) }

// Word decodes what FormatWord writes.
func (f *Fields) Word(name, digits string) uint32 {
	return binary.BigEndian.Uint32(f.sized(name, digits, 4))
}

func (f *Fields) sized(name, digits string, size int) []byte {
	decoded := f.Bytes(name, digits)
	if len(decoded) != size {
		f.fail("the %s has %d digits, not %d", name, len(digits), 2*size)
		return make([]byte, size)
	}
	return decoded
}

func (f *Fields) fail(format string, args ...any) {
	if f.Err == nil {
		f.Err = fmt.Errorf(format, args...)
	}
}
