package ethash

import (
	"bytes"
	"context"
	"regexp"

	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/host/internal/source/link"
	"github.com/adit-miner/adit/sdk"
)

// ethProxy is a node's methods over a lasting connection, on which the pool pushes jobs.
var ethProxy = &dialect{
	name: "eth-proxy",
	open: (*session).submitLogin,
	logIn: func(s *session, _ context.Context) error {
		return s.conn.Send(jsonrpc.Request{Method: "eth_getWork"})
	},
	handle:  (*session).handleEthProxy,
	pushed:  isWork,
	reports: true,
	share: func(s *session, w work, solution sdk.Solution) jsonrpc.Request {
		_, worker := s.account()
		return jsonrpc.Request{Method: "eth_submitWork", Params: w.proof(solution), Worker: worker}
	},
}

var addressAndRig = regexp.MustCompile(`^(0x[[:xdigit:]]{40})\.([\w-]+)$`)

// account returns the login and the rig's name, for the dialects that send them apart. Their
// pools refuse an address with a name attached, so that one form of login is split.
func (p *Pool) account() (user, worker string) {
	user, worker = p.options.User, p.options.Worker
	if parts := addressAndRig.FindStringSubmatch(user); parts != nil && (worker == "" || worker == parts[2]) {
		user, worker = parts[1], parts[2]
	}
	return user + p.options.URL.Path, worker
}

func (s *session) submitLogin(ctx context.Context) error {
	user, worker := s.account()
	params := []any{user}
	if s.options.Password != "" {
		params = append(params, s.options.Password)
	}
	return s.link.LogIn(ctx, s.conn, jsonrpc.Request{Method: "eth_submitLogin", Params: params, Worker: worker})
}

// isWork goes by shape, for pools push jobs under id 0, and some under an id that a share has.
func isWork(message jsonrpc.Message) bool {
	return message.Method == "" && message.Error == nil && bytes.HasPrefix(message.Result, []byte("["))
}

func (s *session) handleEthProxy(message jsonrpc.Message) error {
	if !isWork(message) {
		return link.ErrUnhandled
	}
	w, err := parseGetWork(message.Result)
	if err == nil {
		s.offerWithTarget(w)
	}
	return err
}
