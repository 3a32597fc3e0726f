package view

import (
	"cmp"
	"context"

	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/oacp"
)

func headKey(sender string) string { return "@e" + sender }
func linkKey(sender string, position uint64) string {
	return "@l" + sender + "/" + state.Number(position)
}

// A link is a history's entry, with the first transition of its event.
type link struct {
	Entry      oacp.Entry
	Transition uint64
}

func senderOf(first *protocol.Transition) string { return cmp.Or(first.Sender, first.Agent) }

// chain adds an event to its sender's history.
func (s *survey) chain(first *protocol.Transition) {
	sender := senderOf(first)
	head, err := load[oacp.Head](s, headKey(sender))
	s.note(err)
	entry := head.Extend(oacp.Leaf(first.Event))
	s.Set(headKey(sender), protocol.Encode(head))
	s.Set(linkKey(sender, entry.Position), protocol.Encode(link{entry, first.Seq}))
}

// pageLinks is small, since each event is read from the log.
const pageLinks = 50

// History returns a page of a sender's chain, with the events that the viewer may see.
func (v *View) History(ctx context.Context, viewer Viewer, sender string, after uint64) (*oacp.Page, error) {
	if _, err := v.Account(viewer, sender); err != nil && !protocol.IsRole(sender) {
		return nil, err
	}
	unsurveyed := v.Survey(ctx)
	head, err := load[oacp.Head](v.db, headKey(sender))
	if err := cmp.Or(unsurveyed, err); err != nil {
		return nil, err
	}
	head.Market, head.Sender = v.market.Market, sender
	page := &oacp.Page{Entries: []oacp.Entry{}, Head: head}
	for position := after + 1; position <= min(head.Length, after+pageLinks); position++ {
		l, err := load[link](v.db, linkKey(sender, position))
		if err == nil {
			l.Entry.Event, err = v.envelope(ctx, viewer, l.Transition)
		}
		if err != nil {
			return nil, err
		}
		page.Entries = append(page.Entries, l.Entry)
	}
	if v.Validator != nil {
		page.Sign(v.Validator)
	}
	return page, nil
}

// ShowsCause reports whether a viewer may see an event, given its first transition.
func (v *View) ShowsCause(viewer Viewer, first *protocol.Transition) bool {
	readers := audienceOf(first)
	readers.names = append(readers.names, senderOf(first))
	// An award and a private hire's review are public, but their events name a private task.
	if first.OfListing() && (first.Listing.Winner != "" || first.Change == protocol.ChangeHireRated && first.Related.IsZero()) {
		readers.public, readers.names = false, append(readers.names, first.Listing.Winner)
	}
	return v.shows(readers, viewer)
}

// envelope returns the event whose first transition this is, or nil if the viewer may not see it.
func (v *View) envelope(ctx context.Context, viewer Viewer, first uint64) (*oacp.Envelope, error) {
	t, err := v.transition(first)
	if err != nil || !v.ShowsCause(viewer, t) {
		return nil, err
	}
	var event *protocol.SignedEvent
	if t.Source.Partition != protocol.Direct {
		event, err = v.cause(ctx, t)
	} else if record, unread := v.journal(ctx, t.Journal); unread == nil {
		event, err = protocol.ParseEvent(record)
	} else {
		err = unread
	}
	if err != nil {
		return nil, err
	}
	return oacp.Wrap(event, t)
}

// Envelope returns an admitted event in OACP's form, to those who may see what it caused.
func (v *View) Envelope(ctx context.Context, viewer Viewer, id protocol.Digest) (e *oacp.Envelope, _ error) {
	first, err := load[uint64](v.db, eventKey(id))
	for ; err == nil && first > 1; first-- {
		var before *protocol.Transition
		if before, err = v.transition(first - 1); err != nil || before.Event != id {
			break
		}
	}
	if err == nil && first != 0 {
		e, err = v.envelope(ctx, viewer, first)
	}
	if err == nil && e == nil {
		err = protocol.Reasonf(protocol.CodeNotFound, "no event %v has been admitted, or it is not yours to see", id)
	}
	return e, err
}
