package ethash

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/sdk"
)

// plainStratum is ethminer's mode 0: Stratum's methods with getwork's values.
var plainStratum = &dialect{
	name: "plain stratum",
	open: func(s *session, ctx context.Context) error {
		_, err := s.subscribe(ctx, jsonrpc.Request{Version: "2.0"})
		return err
	},
	logIn:   func(s *session, ctx context.Context) error { return s.authorize(ctx, "2.0") },
	handle:  (*session).handlePlainStratum,
	reports: true,
	share: func(s *session, w work, solution sdk.Solution) jsonrpc.Request {
		user, worker := s.account()
		params := append([]any{user, json.RawMessage(w.id)}, w.proof(solution)...)
		return jsonrpc.Request{Method: "mining.submit", Params: params, Version: "2.0", Worker: worker}
	},
}

func (s *session) subscribe(ctx context.Context, request jsonrpc.Request) (json.RawMessage, error) {
	request.Method = "mining.subscribe"
	reply, err := s.conn.Exchange(ctx, request)
	if err == nil && reply.Error != nil {
		err = fmt.Errorf("the pool refused mining.subscribe: %w", reply.Error)
	}
	return reply.Result, err
}

func (s *session) authorize(ctx context.Context, version string) error {
	params := []any{s.options.Login(), s.options.Password}
	return s.link.LogIn(ctx, s.conn, jsonrpc.Request{Method: "mining.authorize", Params: params, Version: version})
}

func (s *session) handlePlainStratum(message jsonrpc.Message) error {
	if message.Method != "mining.notify" {
		return link.ErrUnhandled
	}
	var id json.RawMessage
	var headerHash, seed, target string
	if err := jsonrpc.Unpack(message.Params, 4, &id, &headerHash, &seed, &target); err != nil {
		return err
	}
	w, err := parseWork(headerHash, seed, target)
	if err == nil {
		w.id = string(id)
		s.offerWithTarget(w)
	}
	return err
}
