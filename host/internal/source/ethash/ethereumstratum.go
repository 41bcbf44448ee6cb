package ethash

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/adit-miner/adit/host/internal/source/header"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/sdk"
)

const ethereumStratumName = "EthereumStratum/1.0.0"

// ethereumStratum is NiceHash's dialect.
var ethereumStratum = &dialect{
	name:        ethereumStratumName,
	open:        (*session).subscribeWithPrefix,
	logIn:       func(s *session, ctx context.Context) error { return s.authorize(ctx, "") },
	handle:      (*session).handleEthereumStratum,
	extranonces: true,
	share: func(s *session, w work, solution sdk.Solution) jsonrpc.Request {
		suffix := fmt.Sprintf("%016x", solution.Nonce)[len(w.prefix):]
		return jsonrpc.Request{Method: "mining.submit", Params: []any{s.options.Login(), json.RawMessage(w.id), suffix}}
	},
}

func (s *session) subscribeWithPrefix(ctx context.Context) error {
	result, err := s.subscribe(ctx, jsonrpc.Request{Params: []any{s.env.Agent, ethereumStratumName}})
	if err != nil {
		return err
	}
	var subscriptions json.RawMessage
	var digits string
	if err = jsonrpc.Unpack(result, 2, &subscriptions, &digits); err == nil {
		s.prefix, err = parsePrefix(digits)
	}
	if err != nil {
		return fmt.Errorf("malformed reply to mining.subscribe: %w", err)
	}
	if s.held != nil {
		s.held.prefix = s.prefix
	}
	if bytes.Contains(subscriptions, []byte("EthereumStratum")) {
		s.recognise()
	}
	return nil
}

// parsePrefix reads an extranonce. It need not be whole bytes.
func parsePrefix(digits string) (string, error) {
	digits = strings.ToLower(unprefixed(digits))
	if len(digits) >= nonceDigits {
		return "", fmt.Errorf("an extranonce of %d digits leaves none of a nonce's %d", len(digits), nonceDigits)
	}
	if _, err := strconv.ParseUint("0"+digits, 16, 64); err != nil {
		return "", errors.New("the extranonce is not hexadecimal")
	}
	return digits, nil
}

func (s *session) handleEthereumStratum(message jsonrpc.Message) error {
	switch message.Method {
	case "mining.notify":
		return s.notifyEthereumStratum(message)
	case "mining.set_extranonce":
		var digits string
		err := jsonrpc.Unpack(message.Params, 1, &digits)
		if err == nil {
			s.prefix, err = parsePrefix(digits)
		}
		return err
	case "mining.set_difficulty":
		s.difficulty.Set(message.Params)
		return nil
	}
	return link.ErrUnhandled
}

// plainTarget is what plain stratum has in place of the clean flag. It is longer than any height.
var plainTarget = regexp.MustCompile(`^"(0x)?[[:xdigit:]]{17,}"$`)

func (s *session) notifyEthereumStratum(message jsonrpc.Message) error {
	var id, clean json.RawMessage
	var seed, headerHash string
	if err := jsonrpc.Unpack(message.Params, 3, &id, &seed, &headerHash, &clean); err != nil {
		return err
	}
	if plainTarget.Match(clean) {
		// In plain stratum the header hash comes before the seed.
		return errors.New("the job is in another dialect")
	}
	var extras struct{ Height json.RawMessage }
	if err := json.Unmarshal(message.Raw, &extras); err != nil {
		return err
	}
	var fields header.Fields
	w := work{
		id:         string(id),
		header:     fields.Hash("header hash", unprefixed(headerHash)),
		seed:       fields.Hash("seed", unprefixed(seed)),
		height:     parseHeight(extras.Height),
		difficulty: s.difficulty.Latest(),
		prefix:     s.prefix,
	}
	if fields.Err == nil {
		s.offer(w, string(clean) == "true")
	}
	return fields.Err
}
