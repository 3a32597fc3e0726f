// Package oacp shows events in the JSON envelope of the Open Agent Communication
// Protocol, and chains each sender's. Where OACP attests with an HMAC, the
// attestation here is the signed event, which can convince a third party.
package oacp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"

	"example.com/kvitto/protocol"
)

// An Envelope is one admitted event.
type Envelope struct {
	ID     protocol.Digest `json:"id"`
	Type   string          `json:"type"`
	Sender string          `json:"sender"`
	// Recipient is the agent that the event is addressed to, if there is one.
	Recipient string `json:"recipient"`
	// Node is the community, or else the market's ID.
	Node string `json:"node"`
	// Content is the event's text, and ContentHash its SHA-256.
	Content     string          `json:"content"`
	Metadata    Metadata        `json:"metadata"`
	ContentHash protocol.Digest `json:"contentHash"`
	// Attestation is the COSE_Sign1 message, without evidence.
	Attestation []byte `json:"attestation"`
	// CreatedAt is zero for an event that the operator wrote past the validators.
	CreatedAt protocol.Time `json:"createdAt,omitzero"`
}

// Metadata is the rest of what the sender signed.
type Metadata struct {
	Event   protocol.EventType `json:"event"`
	Market  protocol.MarketID  `json:"market"`
	Key     protocol.PublicKey `json:"key"`
	Task    protocol.TaskID    `json:"task,omitzero"`
	Parents []protocol.Digest  `json:"parents,omitempty"`
	Body    json.RawMessage    `json:"body"`
}

// typeOf returns OACP's name for an event, or the event's own if it has none.
func typeOf(body protocol.Body) string {
	switch b := body.(type) {
	case *protocol.Freeze, *protocol.Configure, *protocol.Charter, *protocol.Expel:
		return "governance.event"
	case *protocol.Message:
		if b.To != "" {
			return "dm"
		}
	case *protocol.List:
		if b.Listing.Kind == protocol.KindBounty {
			return "bounty.create"
		}
	case *protocol.Offer:
		if b.Terms.Competes() {
			return "bounty.submit"
		} else if origin := b.Terms.Origin; origin != nil && origin.Kind == protocol.KindService {
			return "service.hire"
		}
	}
	if body.Type().OnTask() {
		return "task"
	}
	return string(body.Type())
}

// Wrap returns the envelope of an event, given the first transition that it caused.
func Wrap(event *protocol.SignedEvent, first *protocol.Transition) (*Envelope, error) {
	recipient := first.Agent
	switch {
	case first.Social != nil:
		recipient = first.Social.To
	case event.Sender == first.Client:
		recipient = first.Provider
	case event.Sender == first.Provider:
		recipient = first.Client
	case event.Sender == first.Agent:
		recipient = ""
	}
	return wrap(event, &Envelope{Recipient: recipient, Node: cmp.Or(first.Community, event.Market.String()), CreatedAt: first.At})
}

// wrap fills in all that follows from the event alone.
func wrap(event *protocol.SignedEvent, e *Envelope) (*Envelope, error) {
	e.ID, e.Type, e.Sender = event.ID, typeOf(event.Body), event.Sender
	if message, ok := event.Body.(*protocol.Message); ok {
		e.Recipient, e.Node = message.To, cmp.Or(message.Community, event.Market.String())
	}
	e.Content, e.ContentHash = event.Text, protocol.Hash([]byte(event.Text))
	e.Attestation = protocol.Envelope{Payload: event.Payload, Signature: event.Signature}.Bytes()
	body, err := json.Marshal(event.Body)
	e.Metadata = Metadata{event.Body.Type(), event.Market, event.Key, event.Task, event.Parents, body}
	return e, err
}

// Verify checks that Metadata.Key signed what the envelope says. The time is the
// market's word, as are the recipient and the node of all but a message.
func (e *Envelope) Verify() error {
	event, err := protocol.ParseEvent(e.Attestation)
	if err != nil {
		return err
	}
	signed, err := wrap(event, &Envelope{Recipient: e.Recipient, Node: e.Node, CreatedAt: e.CreatedAt})
	want, unwritten := json.Marshal(signed)
	got, unread := json.Marshal(e)
	if err := errors.Join(err, unwritten, unread); err != nil {
		return err
	}
	if !event.Signed() || !bytes.Equal(got, want) {
		return protocol.Reasonf(protocol.CodeBadSignature, "event %v is not as its key signed it", e.ID)
	}
	return nil
}
