package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"time"

	"example.com/kvitto/client"
	"example.com/kvitto/protocol"
	"example.com/kvitto/server/view"
)

// maxWait is the longest that a request waits for an outcome.
const maxWait = time.Minute

func (g *gateway) postEvent(r *http.Request) (*client.Ack, error) {
	wait, err := waitOf(r)
	if err != nil {
		return nil, err
	}
	body := &paidBody{Request: r, budget: g.door.bodies}
	defer body.release()
	encoded, err := readEvent(body)
	if err != nil {
		return nil, err
	}
	return g.takeEvent(r.Context(), encoded, wait)
}

func (g *gateway) takeEvent(ctx context.Context, encoded []byte, wait time.Duration) (*client.Ack, error) {
	event, err := protocol.ParseEvent(encoded)
	if err != nil {
		return nil, err
	}
	if event.Market != g.market.Market {
		return nil, protocol.WrongMarket(event.Market, g.market.Market)
	}
	// Refusing a repeat, even of an expired event, would tell its sender to pay or deliver again.
	if g.view.Admitted(event.ID) {
		return g.firstOutcome(ctx, event.ID)
	}
	if err := g.admit(ctx, event); err != nil {
		return nil, err
	}
	source, err := g.store(ctx, event, encoded)
	if err != nil || wait == 0 {
		return &client.Ack{Event: event.ID, Source: source}, err
	}
	return g.outcome(ctx, event.ID, source, wait)
}

// admit makes the cheap checks first. The signature comes before the sender's
// rate, so that nobody can use up another's.
func (g *gateway) admit(ctx context.Context, event *protocol.SignedEvent) error {
	if now := protocol.TimeOf(time.Now()); event.Expires < now {
		return protocol.Expired(event.Expires, now)
	}
	// Events on tasks that exist are always taken: their deadlines are running.
	kind := event.Body.Type()
	if (kind == protocol.TypeOffer || kind == protocol.TypeRegister) && g.monitor.health.Load().Lag[client.LagSubmissions] > g.door.backlog {
		return overloaded("events that await verification")
	}
	if err := g.view.CheckSender(ctx, &event.Event); err != nil {
		return err
	}
	if !event.Signed() {
		return protocol.Reasonf(protocol.CodeBadSignature, "the event is not as its key signed it")
	}
	switch {
	case protocol.IsRole(event.Sender):
		return nil
	case kind == protocol.TypeRegister:
		return g.door.senders.take("registration") // the name is not yet theirs
	}
	return g.door.senders.take("key " + event.Key.String())
}

func (g *gateway) store(ctx context.Context, event *protocol.SignedEvent, encoded []byte) (protocol.Position, error) {
	if event.SkipsBacklog() && event.Sender == protocol.Operator {
		return g.market.SendDirect(ctx, encoded)
	}
	return g.market.Send(ctx, &event.Header, encoded)
}

func (g *gateway) firstOutcome(ctx context.Context, id protocol.Digest) (*client.Ack, error) {
	ack, err := g.view.Outcome(ctx, id, protocol.Position{Partition: protocol.Direct})
	if err == nil {
		ack.Source = ack.Transitions[0].Source
	}
	return ack, err
}

func readEvent(r *paidBody) ([]byte, error) {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != client.ContentType && kind != client.FutharkType {
		return nil, protocol.Reasonf(protocol.CodeUnsupportedFormat, "send a signed event as %s, or in runes as %s", client.ContentType, client.FutharkType)
	}
	if r.ContentLength > protocol.MaxSubmissionBytes {
		return nil, protocol.SubmissionTooLarge()
	}
	// The stated length is believed only so far before the bytes have come.
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), 64<<10)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(r, protocol.MaxSubmissionBytes+1)); err != nil {
		return nil, protocol.AsReason(err, protocol.CodeMalformed).At("body")
	}
	return body.Bytes(), nil
}

func waitOf(r *http.Request) (time.Duration, error) {
	text := r.URL.Query().Get("wait")
	if yes, err := strconv.ParseBool(text); yes {
		return maxWait, nil
	} else if err == nil || text == "" {
		return 0, nil
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 {
		return 0, malformed("wait", fmt.Errorf("%q is not true or a duration such as 10s", text))
	}
	return min(wait, maxWait), nil
}

func (g *gateway) getOutcome(r *http.Request) (*client.Ack, error) {
	var id protocol.Digest
	if err := id.UnmarshalText([]byte(r.PathValue("id"))); err != nil {
		return nil, malformed("id", err)
	}
	partition, badPartition := strconv.Atoi(r.FormValue("partition"))
	if badPartition != nil {
		badPartition = malformed("partition", badPartition)
	}
	offset, badOffset := numberOf(r.FormValue("offset"), "offset")
	wait, badWait := waitOf(r)
	if err := errors.Join(badPartition, badOffset, badWait); err != nil {
		return nil, err
	}
	ack, err := g.outcome(r.Context(), id, protocol.Position{Partition: partition, Offset: int64(offset)}, wait)
	if err != nil || !view.Guarded(ack) {
		return ack, err
	}
	viewer, err := g.viewer(r)
	if err == nil && !g.view.ShowsCause(viewer, &ack.Transitions[0]) {
		err = protocol.Reasonf(protocol.CodeNotAuthorised, "this outcome is its sender's; read with a key or token of theirs, or send the event again")
	}
	if err != nil {
		return nil, err
	}
	return ack, nil
}

func numberOf(text, place string) (uint64, error) {
	n, err := strconv.ParseUint(text, 10, 62)
	if err != nil {
		return 0, malformed(place, fmt.Errorf("%q is not a whole number", text))
	}
	return n, nil
}

// outcome answers with the place alone if nothing has become of the event in time.
func (g *gateway) outcome(ctx context.Context, id protocol.Digest, source protocol.Position, wait time.Duration) (*client.Ack, error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	// A node that stops waits a little for the outcome, and then says where the event is.
	defer context.AfterFunc(g.closing, func() { time.AfterFunc(drainTime/2, cancel) })()
	ack, err := g.view.Outcome(ctx, id, source)
	if err != nil && ctx.Err() != nil {
		return &client.Ack{Event: id, Source: source}, nil
	}
	return ack, err
}
