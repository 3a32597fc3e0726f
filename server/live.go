package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"example.com/kvitto/client"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/server/view"
)

const (
	// A browser cannot set a header, so it offers two subprotocols: this one, and tokenProtocol with its token.
	subprotocol, tokenProtocol = "kvitto", "bearer."
	// presencePause spaces out the lists of a busy room.
	presencePause = 200 * time.Millisecond
)

func (g *gateway) liveEndpoint() endpoint {
	rooms := &presence{rooms: map[string]map[*visitor]bool{}}
	e := stream[client.Frame](g, "application/json", func(w http.ResponseWriter, r *http.Request, viewer view.Viewer) error {
		return (&socket{gateway: g, rooms: rooms, request: r, reader: viewer, room: r.FormValue("community")}).serve(w)
	})
	authenticated := e.HandlerFunc
	e.HandlerFunc = func(w http.ResponseWriter, r *http.Request) {
		for offered := range strings.SplitSeq(r.Header.Get("Sec-WebSocket-Protocol"), ",") {
			if token, found := strings.CutPrefix(strings.TrimSpace(offered), tokenProtocol); found {
				r = r.Clone(r.Context())
				r.Header.Set("Authorization", "Bearer "+token)
			}
		}
		authenticated(w, r)
	}
	return e
}

// A socket is one reader's visit to a community or, in the room "", to its own affairs.
type socket struct {
	*gateway
	rooms   *presence
	request *http.Request
	reader  view.Viewer
	room    string
	after   uint64
	conn    *websocket.Conn
	visitor *visitor
}

func (s *socket) serve(w http.ResponseWriter) (err error) {
	s.after, err = s.startOf(protocol.StreamTransitions, cmp.Or(s.request.FormValue("after"), "-0"))
	if err := cmp.Or(s.allowed(), err); err != nil {
		return err
	}
	var answered error
	if s.conn, answered = websocket.Accept(w, s.request, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}}); answered == nil {
		s.run()
	}
	return nil
}

func (s *socket) run() {
	defer func() { _ = s.conn.CloseNow() }()
	s.conn.SetReadLimit(protocol.MaxEventBytes)
	var leave func()
	s.visitor, leave = s.rooms.enter(s.room, string(s.reader))
	defer leave()
	ctx, cancel := s.untilClosing(s.request)
	defer beside(ctx, cancel, s.listen)()
	defer beside(ctx, cancel, s.attend)()
	feed := view.Feed{Viewer: s.reader, Stream: protocol.StreamTransitions, After: s.after, Own: s.room == ""}
	for {
		outputs, err := s.view.Next(ctx, &feed)
		if err != nil {
			return
		}
		for _, output := range outputs {
			if s.hears(output) && s.send(ctx, map[string]json.RawMessage{"transition": output.JSON}) != nil {
				return
			}
		}
	}
}

// allowed refuses a reader whose token, key or membership has ended.
func (s *socket) allowed() error {
	switch _, err := s.viewer(s.request); {
	case err != nil:
		return err
	case s.room != "":
		return s.view.Enter(s.reader, s.room)
	case s.reader == "":
		return protocol.Reasonf(protocol.CodeUnauthenticated, "name a community, or read with an agent's key or token")
	}
	return nil
}

// hears reports whether a transition belongs to the room, and notes one that changes its members.
func (s *socket) hears(transition topics.Output) bool {
	var t struct {
		protocol.Venue
		Change protocol.Change
	}
	if s.room == "" || !bytes.Contains(transition.JSON, []byte(`"community"`)) || transition.Decode(&t) != nil || t.Community != s.room {
		return s.room == ""
	}
	if t.Change == protocol.ChangeJoined || t.Change == protocol.ChangeLeft || t.Change == protocol.ChangeExpelled {
		s.visitor.nudge()
	}
	return true
}

// online leaves out those who only look on at a community.
func (s *socket) online() []string {
	return slices.DeleteFunc(s.rooms.online(s.room), func(name string) bool { return s.room != "" && !s.view.IsMember(view.Viewer(name), s.room) })
}

func (s *socket) send(ctx context.Context, frame any) error {
	if err := s.allowed(); err != nil {
		_ = s.conn.Close(websocket.StatusPolicyViolation, string(protocol.AsReason(err, protocol.CodeUnavailable).Code))
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return wsjson.Write(ctx, s.conn, frame)
}

// attend keeps the reader in the room for as long as it answers pings, and tells it who else is.
func (s *socket) attend(ctx context.Context) {
	pings := time.NewTicker(heartbeat)
	defer pings.Stop()
	for err := error(nil); err == nil; {
		select {
		case <-s.visitor.stale:
			err = s.send(ctx, client.Frame{Presence: &client.Presence{Online: s.online(), After: s.after}})
			time.Sleep(presencePause)
		case <-pings.C:
			// A pong waits behind the outcome of an event that the reader sent.
			waiting, cancel := context.WithTimeout(ctx, 2*patience)
			err = cmp.Or(s.allowed(), s.conn.Ping(waiting))
			cancel()
		case <-ctx.Done():
			return
		}
	}
}

// listen takes events as POST /v1/events does, one at a time.
func (s *socket) listen(ctx context.Context) {
	for {
		_, encoded, err := s.conn.Read(ctx)
		if err != nil {
			return
		}
		var frame client.Frame
		// Frames do not pass the limit on an address's requests.
		if err = s.door.senders.take("sockets of " + cmp.Or(string(s.reader), "strangers")); err == nil {
			frame.Ack, err = s.takeEvent(ctx, encoded, patience)
		}
		if reason, refused := errors.AsType[*protocol.Reason](err); refused {
			frame = client.Frame{Error: reason}
		} else if err != nil {
			frame = client.Frame{Error: protocol.Reasonf(protocol.CodeUnavailable, "the event may not be stored; send it again")}
		}
		if s.send(ctx, frame) != nil {
			return
		}
	}
}
