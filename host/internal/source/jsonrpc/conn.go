package jsonrpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/adit-miner/adit/host/internal/source"
)

const (
	// MaxLine is the length in bytes of the longest message that is read.
	MaxLine = 1 << 20
	// ReplyTimeout is how long a peer has to answer. Busy pools take several seconds.
	ReplyTimeout = 30 * time.Second
)

var (
	// ErrClosed means that the peer hung up.
	ErrClosed = errors.New("connection closed by the other side")
	// ErrNoReply means that a request went unanswered for ReplyTimeout.
	ErrNoReply = fmt.Errorf("no reply within %v", ReplyTimeout)
)

// Config sets up a Conn.
type Config struct {
	// Handle gets, in order, every message that answers no waiting call. It may use Send, Notify
	// and Reply, but not Call. An error ends the connection.
	Handle func(*Conn, Message) error
	// Pushed picks out messages that look like replies but are not. It may be nil.
	Pushed func(Message) bool
	// Silence is how long the peer may send nothing. Zero is for ever.
	Silence time.Duration
	// Dump logs every line, unless it is nil.
	Dump hclog.Logger
	// Password is masked in the dump and in the peer's texts.
	Password string
}

// Conn exchanges a JSON message a line. One goroutine reads, by Exchange and then Serve, so that
// it sees replies and notifications in the order sent. The other methods are for any goroutine.
type Conn struct {
	config Config
	secret secret
	socket net.Conn
	lines  *bufio.Scanner
	// open ends with the connection, and its cause says why.
	open  context.Context
	close context.CancelCauseFunc

	mu       sync.Mutex
	lastID   uint64
	waiting  map[uint64]chan Message
	received uint64
}

// NewConn takes over the socket, and closes it when ctx ends or the connection fails.
func NewConn(ctx context.Context, socket net.Conn, config Config) *Conn {
	c := &Conn{
		config:  config,
		secret:  secret(config.Password),
		socket:  socket,
		lines:   bufio.NewScanner(socket),
		waiting: map[uint64]chan Message{},
	}
	c.lines.Buffer(nil, MaxLine+len("\n"))
	c.open, c.close = context.WithCancelCause(ctx)
	context.AfterFunc(c.open, func() { socket.Close() })
	return c
}

// Close ends the connection, and returns the first reason for which it was ended.
func (c *Conn) Close(reason error) error {
	c.close(reason)
	return context.Cause(c.open)
}

// Serve reads messages until the connection ends, and returns the reason.
func (c *Conn) Serve() error {
	for {
		if err := c.receive(); err != nil {
			return err
		}
	}
}

// Exchange sends a request and reads messages until its reply. It is for the handshake, before
// Serve. An error means that the connection has ended, as it does if ctx ends before the reply.
func (c *Conn) Exchange(ctx context.Context, request Request) (Message, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, ReplyTimeout, ErrNoReply)
	defer cancel()
	defer context.AfterFunc(ctx, func() { c.close(context.Cause(ctx)) })()

	id, reply := c.expect()
	defer c.claim(id)
	err := c.write(request.withID(id))
	for err == nil && len(reply) == 0 {
		err = c.receive()
	}
	if err != nil {
		return Message{}, fmt.Errorf("%s: %w", request.Method, err)
	}
	return <-reply, nil
}

// Call sends a request and waits for Serve to read its reply. If the peer sends nothing at all
// for ReplyTimeout after it, the connection is taken for dead.
func (c *Conn) Call(ctx context.Context, request Request) (Message, error) {
	id, reply := c.expect()
	defer c.claim(id)
	before := c.countReceived()
	if err := c.write(request.withID(id)); err != nil {
		return Message{}, err
	}
	select {
	case message := <-reply:
		return message, nil
	case <-ctx.Done():
		return Message{}, context.Cause(ctx)
	case <-c.open.Done():
		if len(reply) > 0 { // Some pools refuse and hang up in one breath.
			return <-reply, nil
		}
		return Message{}, context.Cause(c.open)
	case <-time.After(ReplyTimeout):
		if c.countReceived() == before {
			c.close(fmt.Errorf("%s: %w", request.Method, ErrNoReply))
		}
		return Message{}, ErrNoReply
	}
}

// Submit sends a share by Call. One that gets no answer is stale.
func (c *Conn) Submit(ctx context.Context, share Request) source.Verdict {
	reply, err := c.Call(ctx, share)
	if err != nil {
		return source.Verdict{Outcome: source.Stale, Reason: "unanswered: " + err.Error()}
	}
	return reply.Verdict()
}

// Send sends a request without waiting. Its reply, if there is one, goes to Handle.
func (c *Conn) Send(request Request) error {
	id, _ := c.expect()
	c.claim(id)
	return c.write(request.withID(id))
}

// Notify sends a message that wants no reply.
func (c *Conn) Notify(method string, params ...any) error {
	return c.write(Request{Method: method, Params: params}.withID(nil))
}

// Reply answers the request with that id, with a result or a refusal.
func (c *Conn) Reply(id json.RawMessage, result any, refusal *Error) error {
	reply := struct {
		ID     json.RawMessage `json:"id"`
		Result any             `json:"result"`
		Error  []any           `json:"error"`
	}{ID: id, Result: result}
	if refusal != nil {
		reply.Error = []any{refusal.Code, refusal.Message, nil}
	}
	return c.write(reply)
}

// Printable makes the peer's text fit for a log.
func (c *Conn) Printable(text string) string { return c.secret.printable(text) }

// write needs no lock, as a net.Conn finishes one Write before it starts the next.
func (c *Conn) write(message any) error {
	if c.open.Err() != nil {
		return context.Cause(c.open)
	}
	line, err := encode(message)
	if err != nil {
		return err
	}
	c.secret.dump(c.config.Dump, "sent", line)
	stalled := time.AfterFunc(ReplyTimeout, func() { c.close(errors.New("the other side has stopped reading")) })
	defer stalled.Stop()
	if _, err := c.socket.Write(line); err != nil {
		return c.Close(err)
	}
	return nil
}

// receive reads and dispatches one message. Any failure ends the connection: a line that cannot
// be read may have been the one that voided the current job.
func (c *Conn) receive() error {
	line, err := c.readLine()
	if err != nil {
		return c.Close(err)
	}
	c.secret.dump(c.config.Dump, "received", line)
	message, err := parse(line, c.secret)
	if err != nil {
		return c.Close(err)
	}
	c.mu.Lock()
	c.received++
	c.mu.Unlock()
	if reply := c.waiterFor(message); reply != nil {
		reply <- message
	} else if err := c.config.Handle(c, message); err != nil {
		return c.Close(err)
	}
	return nil
}

func (c *Conn) readLine() ([]byte, error) {
	if limit := c.config.Silence; limit > 0 {
		silent := time.AfterFunc(limit, func() { c.close(fmt.Errorf("silent for %v", limit)) })
		defer silent.Stop()
	}
	for c.open.Err() == nil && c.lines.Scan() && c.lines.Err() == nil {
		if line := bytes.TrimSpace(c.lines.Bytes()); len(line) > 0 {
			return bytes.Clone(line), nil
		}
	}
	switch err := c.lines.Err(); {
	case err == nil:
		return nil, ErrClosed
	case errors.Is(err, bufio.ErrTooLong):
		return nil, errors.New("received a line longer than the limit of 1 MiB")
	default:
		return nil, err
	}
}

// waiterFor returns the channel of the call that the message answers, or nil.
func (c *Conn) waiterFor(message Message) chan Message {
	if message.Method != "" || c.config.Pushed != nil && c.config.Pushed(message) {
		return nil
	}
	id, err := strconv.ParseUint(strings.Trim(string(message.ID), `"`), 10, 64)
	if err != nil {
		return nil
	}
	return c.claim(id)
}

// expect takes the next id, counting from 1, and makes room for its reply.
func (c *Conn) expect() (uint64, chan Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	reply := make(chan Message, 1)
	c.waiting[c.lastID] = reply
	return c.lastID, reply
}

// claim ends the wait for an id, and returns its channel if there still was one.
func (c *Conn) claim(id uint64) chan Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := c.waiting[id]
	delete(c.waiting, id)
	return reply
}

func (c *Conn) countReceived() uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.received
}
