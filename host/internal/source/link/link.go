// Package link is what all Stratum dialects have in common: reaching the pool, following its
// redirects, and answering its requests that are not about work.
package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/logging"
	"github.com/adit-miner/adit/host/internal/source"
	"github.com/adit-miner/adit/host/internal/source/dial"
	"github.com/adit-miner/adit/host/internal/source/jsonrpc"
	"github.com/adit-miner/adit/sdk"
)

const (
	// longestWait bounds the pause that a pool can ask for before a reconnection.
	longestWait = 5 * time.Minute
	// hangUpWindow is how soon after a request a hang-up is taken for the answer to it.
	hangUpWindow = 5 * time.Second
)

// HashingMethod is how the built-in pool asks whether a silent miner is slow or not at work.
const HashingMethod = "adit.is_hashing"

// ErrUnhandled is a dialect's answer to a message that it leaves to the Link.
var ErrUnhandled = errors.New("not a message of this dialect")

// Link makes the connections to one pool.
type Link struct {
	options   source.Options
	algorithm sdk.Info
	env       source.Env
	dialer    *dial.Dialer
	initial   Difficulty
	// log is for the lines that a pool can cause at will.
	log logging.Limited
	// redirect is where the next connection goes instead of the operator's address.
	redirect atomic.Pointer[string]
	// shunsExtranonce is set once the pool seems to hang up on mining.extranonce.subscribe.
	shunsExtranonce atomic.Bool
}

// New checks the options, and connects to nothing yet.
func New(options source.Options, algorithm sdk.Info, env source.Env) (*Link, error) {
	dialer, err := dial.New(options)
	if err != nil {
		return nil, err
	}
	l := &Link{options: options, algorithm: algorithm, env: env, dialer: dialer, log: logging.Limit(env.Log)}
	l.initial, err = l.difficulty(1)
	return l, err
}

// Connect opens a connection, which the caller must close. handle and pushed are as in
// [jsonrpc.Config], and handle returns ErrUnhandled for what it does not know. A redirect ends
// the connection with a [*source.RedirectError], and holds for the next connection only.
func (l *Link) Connect(ctx context.Context, handle func(jsonrpc.Message) error, pushed func(jsonrpc.Message) bool) (*jsonrpc.Conn, error) {
	address := l.options.URL.Address()
	if redirect := l.redirect.Swap(nil); redirect != nil {
		address = *redirect
	}
	socket, err := l.dialer.Dial(ctx, address)
	if err != nil {
		return nil, err
	}
	return l.Attach(ctx, socket, address, handle, pushed), nil
}

// Attach is Connect for a socket that already leads to the address.
func (l *Link) Attach(ctx context.Context, socket net.Conn, address string, handle func(jsonrpc.Message) error, pushed func(jsonrpc.Message) bool) *jsonrpc.Conn {
	config := jsonrpc.Config{
		Handle: func(conn *jsonrpc.Conn, message jsonrpc.Message) error {
			if err := handle(message); !errors.Is(err, ErrUnhandled) {
				return err
			}
			return l.handle(conn, address, message)
		},
		Pushed:   pushed,
		Silence:  l.options.SilenceLimit(),
		Password: l.options.Password,
	}
	if l.options.Dump {
		config.Dump = l.env.Log
	}
	return jsonrpc.NewConn(ctx, socket, config)
}

// LogIn makes the exchange whose result must be true for mining to begin.
func (l *Link) LogIn(ctx context.Context, conn *jsonrpc.Conn, login jsonrpc.Request) error {
	reply, err := conn.Exchange(ctx, login)
	if err != nil {
		return err
	}
	if err := reply.Refusal(); err != nil {
		return fmt.Errorf("the pool refused the login: %w", err)
	}
	return nil
}

// Serve is [jsonrpc.Conn.Serve] for the dialects that have mining.set_extranonce, to which it
// subscribes without waiting for an answer. Some pools hang up on that request, so after a
// connection has ended straight after it, it is sent only if the URL asks for it.
func (l *Link) Serve(conn *jsonrpc.Conn) error {
	if !l.options.URL.ExtranonceSubscribe && (l.options.NoExtranonceSubscribe || l.shunsExtranonce.Load()) {
		return conn.Serve()
	}
	asked := time.Now()
	if err := conn.Send(jsonrpc.Request{Method: "mining.extranonce.subscribe"}); err != nil {
		return conn.Close(err)
	}
	err := conn.Serve()
	_, broken := errors.AsType[*net.OpError](err)
	if (broken || errors.Is(err, jsonrpc.ErrClosed)) && time.Since(asked) < hangUpWindow {
		l.shunsExtranonce.Store(true)
	}
	return err
}

func (l *Link) handle(conn *jsonrpc.Conn, address string, message jsonrpc.Message) error {
	var result any
	var refusal *jsonrpc.Error
	switch message.Method {
	case "":
		if message.ID == nil && message.Error != nil {
			l.log.Log(hclog.Warn, "the pool reports an error", "error", message.Error)
		}
		return nil
	case "client.reconnect":
		return l.reconnect(address, message.Params)
	case "client.get_version":
		result = l.env.Agent
	case HashingMethod:
		result = l.env.Hashing == nil || l.env.Hashing()
	case "mining.ping":
		result = "pong"
	case "client.show_message":
		var text string
		if jsonrpc.Unpack(message.Params, 1, &text) == nil {
			l.log.Log(hclog.Info, "message from the pool", "text", conn.Printable(text))
		}
		result = true
	default:
		l.log.Log(hclog.Debug, "ignoring an unknown method", "method", conn.Printable(message.Method))
		refusal = &jsonrpc.Error{Code: -32601, Message: "Method not found"}
	}
	if message.ID == nil {
		return nil
	}
	return conn.Reply(message.ID, result, refusal)
}

// reconnect ends the connection if the request is one to follow, and otherwise only warns.
func (l *Link) reconnect(current string, params json.RawMessage) error {
	redirect, err := l.parseReconnect(current, params)
	if err != nil {
		l.log.Log(hclog.Warn, "ignoring client.reconnect", "reason", err)
		return nil
	}
	l.redirect.Store(&redirect.Address)
	return redirect
}

func (l *Link) parseReconnect(current string, params json.RawMessage) (*source.RedirectError, error) {
	var host string
	var port, wait jsonrpc.Number
	if err := jsonrpc.Unpack(params, 0, &host, &port, &wait); err != nil {
		return nil, err
	}
	currentHost, currentPort, _ := source.SplitAddress(current)
	address := net.JoinHostPort(cmp.Or(host, currentHost), fmt.Sprint(cmp.Or(port, jsonrpc.Number(currentPort))))
	host, _, ok := source.SplitAddress(address)
	if !ok {
		return nil, fmt.Errorf("%s is not an address", source.Printable(address))
	}
	if !strings.EqualFold(host, l.options.URL.Host) && !l.options.AllowRedirect {
		return nil, fmt.Errorf("%s is another host; --allow-redirect would follow it", source.Printable(address))
	}
	seconds := min(max(float64(wait), 0), longestWait.Seconds())
	return &source.RedirectError{Address: address, Wait: time.Duration(seconds * float64(time.Second))}, nil
}
