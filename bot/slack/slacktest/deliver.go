package slacktest

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	ackDeadline = 3 * time.Second
	maxAck      = 20 << 10
	maxSockets  = 10
)

// retryDelays stands in for Slack's: at once, after a minute, after five.
var retryDelays = []time.Duration{0, 200 * time.Millisecond, time.Second}

// The kinds of delivery, by their Socket Mode names.
const (
	events       = "events_api"
	interactions = "interactive"
	commands     = "slash_commands"
)

// DeliverTo switches to signed HTTP, with request URLs under base. Like Slack, it first checks
// that the events URL echoes a challenge.
func (s *Server) DeliverTo(base string) {
	s.t.Helper()
	const challenge = "3eZbrw1aBm2rZgRNFdxV"
	echoed, err := s.post(base, events, object{"type": "url_verification", "challenge": challenge}, 0)
	if err != nil || !bytes.Contains(echoed, []byte(challenge)) {
		s.t.Fatalf("the request URL failed verification: %q, %v", echoed, err)
	}
	s.change(func() { s.requestURL = base })
}

// deliver sends a payload once, and returns the body of its acknowledgement.
func (s *Server) deliver(kind string, payload object, attempt int) ([]byte, error) {
	if base := locked(s, func() string { return s.requestURL }); base != "" {
		return s.post(base, kind, payload, attempt)
	}
	return s.push(kind, payload, attempt)
}

// deliverEvent sends an event until it is acknowledged, four times at most.
func (s *Server) deliverEvent(payload object) error {
	for attempt := 0; ; attempt++ {
		_, err := s.deliver(events, payload, attempt)
		if err == nil || attempt == len(retryDelays) {
			return err
		}
		select {
		case <-time.After(retryDelays[attempt]):
		case <-s.done:
			return err
		}
	}
}

// Sign adds Slack's signature of body to a request's headers.
func Sign(header http.Header, secret string, at time.Time, body []byte) {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%s:%s", timestamp, body)
	header.Set("X-Slack-Request-Timestamp", timestamp)
	header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

func (s *Server) post(base, kind string, payload object, attempt int) ([]byte, error) {
	path, contentType, body := "/slack/events", "application/json", encode(payload)
	if kind != events {
		form := url.Values{}
		if kind == interactions {
			path = "/slack/interactions"
			form.Set("payload", string(body))
		} else {
			path = "/slack/commands"
			for name, value := range payload {
				form.Set(name, fmt.Sprint(value))
			}
		}
		contentType, body = "application/x-www-form-urlencoded", []byte(form.Encode())
	}
	ctx, cancel := context.WithTimeout(context.Background(), ackDeadline)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, base+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", contentType)
	Sign(req.Header, SigningSecret, time.Now(), body)
	if attempt > 0 {
		req.Header.Set("X-Slack-Retry-Num", strconv.Itoa(attempt))
		req.Header.Set("X-Slack-Retry-Reason", "http_timeout")
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	ack, err := io.ReadAll(resp.Body)
	switch {
	case resp.StatusCode != http.StatusOK:
		return nil, errors.New(resp.Status)
	case kind != events && len(ack) > 0 && !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json"):
		return nil, errors.New("the acknowledgement is not marked as JSON")
	}
	return ack, err
}

// socket is one Socket Mode connection.
type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex
	closed  chan struct{}
}

func (c *socket) send(frame object) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	return c.conn.WriteJSON(frame)
}

// Sockets counts the open Socket Mode connections.
func (s *Server) Sockets() int { return locked(s, func() int { return len(s.sockets) }) }

// DropSockets cuts every connection without a word, as a network does.
func (s *Server) DropSockets() {
	s.change(func() {
		for _, c := range s.sockets {
			_ = c.conn.Close()
		}
		s.sockets = nil
	})
}

// Disconnect tells the oldest connection to go away, for a reason such as "refresh_requested".
func (s *Server) Disconnect(reason string) {
	s.change(func() {
		_ = s.sockets[0].send(object{"type": "disconnect", "reason": reason})
		s.sockets = s.sockets[1:]
	})
}

func (s *Server) openConnection(args) (object, *failure) {
	if len(s.sockets) >= maxSockets {
		return nil, refuse("too_many_websockets", "an app has %d at most", maxSockets)
	}
	ticket := s.newID("ticket")
	s.tickets[ticket] = true
	return object{"url": "ws" + strings.TrimPrefix(s.web.URL, "http") + "/link/" + ticket}, nil
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	ticket, valid := r.PathValue("ticket"), false
	s.change(func() { valid, s.tickets[ticket] = s.tickets[ticket], false })
	if !valid {
		http.Error(w, "a URL opens one connection", http.StatusUnauthorized)
		return
	}
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	c := &socket{conn: conn, closed: make(chan struct{})}
	s.change(func() {
		s.sockets = append(s.sockets, c)
		_ = c.send(object{"type": "hello", "num_connections": len(s.sockets), "connection_info": object{"app_id": appID}})
	})
	go c.ping()
	for {
		_, frame, err := conn.ReadMessage()
		if err != nil {
			break
		}
		s.acknowledged(frame)
	}
	_ = conn.Close()
	close(c.closed)
	s.change(func() { s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == c }) })
}

func (c *socket) ping() {
	for c.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(patience)) == nil {
		select {
		case <-time.After(5 * time.Second):
		case <-c.closed:
			return
		}
	}
}

func (s *Server) acknowledged(frame []byte) {
	var ack struct {
		Envelope string `json:"envelope_id"`
		Payload  json.RawMessage
	}
	if err := json.Unmarshal(frame, &ack); err != nil || ack.Envelope == "" || len(frame) >= maxAck {
		s.record("an acknowledgement", refuse("dropped", "it is malformed, or too long at %d bytes", len(frame)))
		return
	}
	select {
	case locked(s, func() chan []byte { return s.acks[ack.Envelope] }) <- ack.Payload:
	default: // too late
	}
}

// push sends an envelope down each connection in turn.
func (s *Server) push(kind string, payload object, attempt int) ([]byte, error) {
	var c *socket
	var envelope string
	ack := make(chan []byte, 1)
	s.wait(ackDeadline, func() bool {
		return locked(s, func() bool {
			if len(s.sockets) > 0 {
				s.turn++
				c, envelope = s.sockets[s.turn%len(s.sockets)], s.newID("envelope")
				s.acks[envelope] = ack
			}
			return c != nil
		})
	})
	if c == nil {
		return nil, errors.New("the app is not connected")
	}
	defer s.change(func() { delete(s.acks, envelope) })
	frame := object{"type": kind, "envelope_id": envelope, "payload": payload, "accepts_response_payload": kind != events}
	if attempt > 0 {
		frame["retry_attempt"], frame["retry_reason"] = attempt, "timeout"
	}
	if err := c.send(frame); err != nil {
		return nil, err
	}
	select {
	case body := <-ack:
		return body, nil
	case <-c.closed:
		return nil, errors.New("the connection closed")
	case <-time.After(ackDeadline):
		return nil, errors.New("no acknowledgement within 3 seconds")
	}
}
