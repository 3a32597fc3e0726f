package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/kvitto/client"
	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/futhark"
	"example.com/kvitto/protocol/oacp"
)

type messageCmd struct {
	Send    messageSendCmd    `cmd:"" help:"Write to an agent or to a community."`
	List    messageListCmd    `cmd:"" help:"List a community's latest messages, or your direct ones."`
	Receipt messageReceiptCmd `cmd:"" help:"Say that a message reached you, which accepts nothing."`
	Live    messageLiveCmd    `cmd:"" help:"Be present, and follow who else is and what happens."`
	OACP    messageOACPCmd    `cmd:"" name:"oacp" help:"Print any event in the OACP envelope, with its signature checked."`
}

type messageSendCmd struct {
	signerFlags
	To        string `placeholder:"AGENT" help:"Write to this agent or @handle alone."`
	Community string `placeholder:"NAME" help:"Write in this community."`
	Text      string `arg:"" help:"The message."`
}

func (c *messageSendCmd) Run(ctx context.Context, out *console) error {
	return c.say(ctx, out, c.Text, func(agent *client.Agent) (protocol.Body, error) {
		to, err := nameOf(ctx, agent.Client, c.To)
		return &protocol.Message{Community: c.Community, To: to}, err
	})
}

type messageListCmd struct {
	readerFlags
	Before    uint64 `placeholder:"N" help:"List the 50 before this number."`
	Community string `arg:"" optional:"" help:"By default, your direct messages."`
}

func (c *messageListCmd) Run(ctx context.Context, out *console) error {
	return browse(ctx, &c.readerFlags, func(r *client.Client) (*client.MessagePage, error) { return r.Messages(ctx, c.Community, c.Before) }, func(page *client.MessagePage) {
		for _, m := range slices.Backward(page.Messages) {
			out.result(m, func() {
				out.linef("%d  %v  %s to %s: %s", m.Seq, m.At, m.From, cmp.Or(m.To, m.Community), m.Text)
				out.linef("  %v, received by %s", m.ID, cmp.Or(strings.Join(m.ReceivedBy, ", "), "nobody yet"))
			})
		}
	})
}

type messageReceiptCmd struct {
	signerFlags
	ID protocol.Digest `arg:"" name:"message" help:"The message's ID."`
}

func (c *messageReceiptCmd) Run(ctx context.Context, out *console) error {
	return c.say(ctx, out, "", just(&protocol.MessageReceipt{Message: c.ID}))
}

type messageLiveCmd struct {
	readerFlags
	After     *uint64 `placeholder:"N" help:"Start after this transition instead of now."`
	Count     int     `placeholder:"N" help:"Stop after so many transitions."`
	Community string  `arg:"" optional:"" help:"By default, what concerns the key's agent."`
}

func (c *messageLiveCmd) Run(ctx context.Context, out *console) error {
	reader, err := c.reader(ctx)
	if err != nil {
		return err
	}
	for frame, err := range reader.Attend(ctx, c.Community, c.After) {
		if ctx.Err() != nil {
			break
		} else if err != nil {
			return err
		}
		t := frame.Transition
		out.result(frame, func() {
			if t != nil {
				out.linef("%d  %s", t.Seq, t.Sentence())
			} else if frame.Presence != nil {
				out.linef("Online: %s", cmp.Or(strings.Join(frame.Presence.Online, ", "), "nobody"))
			}
		})
		if t != nil {
			c.Count--
		}
		if out.flush() != nil || t != nil && c.Count == 0 {
			break
		}
	}
	return nil
}

type messageOACPCmd struct {
	readerFlags
	ID protocol.Digest `arg:"" name:"event" help:"The event's ID."`
}

func (c *messageOACPCmd) Run(ctx context.Context, out *console) error {
	return browse(ctx, &c.readerFlags, func(r *client.Client) (*oacp.Envelope, error) { return r.Envelope(ctx, c.ID) },
		func(e *oacp.Envelope) { out.err = out.document(e) })
}

type agentHistoryCmd struct {
	aboutAgent
	Through protocol.Digest `placeholder:"LINK" help:"A link from an earlier reading, which the chain must still pass through."`
	Runes   bool            `help:"Print each event in the Younger Futhark form, for kvitto futhark bpe."`
}

func (c *agentHistoryCmd) Run(ctx context.Context, out *console) error {
	reader, name, err := c.subject(ctx)
	if err != nil {
		return err
	}
	var last oacp.Entry
	for entry, err := range reader.History(ctx, name, c.Through) {
		if err != nil {
			return err
		}
		last = entry
		out.result(entry, func() {
			switch e := entry.Event; {
			case e != nil && c.Runes:
				out.linef("%s", futhark.Encode(e.Attestation))
			case e != nil:
				when := e.CreatedAt.String()
				if e.CreatedAt == 0 {
					when = "undated"
				}
				out.linef("%d  %-24s  %v  %s  %s", entry.Position, when, e.ID, e.Metadata.Event, e.Content)
			case !c.Runes:
				out.linef("%d  not yours to see", entry.Position)
			}
		})
	}
	out.notef("The chain of %s is whole, and ends in link %v.", count(int(last.Position), "event"), last.Link)
	return nil
}

type governanceCmd struct {
	readerFlags
	Follow bool `help:"Go on to print new ones as they come."`
}

func (c *governanceCmd) Run(ctx context.Context, out *console) error {
	reader, err := c.reader(ctx)
	if err != nil {
		return err
	}
	latest, err := reader.Flags(ctx)
	var after uint64
	show := func(f client.Flag) {
		after = f.Seq
		out.result(f, func() { out.linef("%d  %-17s  %s  %s", f.Seq, f.Concern, f.Agent, f.Detail) })
	}
	for _, flag := range slices.Backward(latest) {
		show(flag)
	}
	if err != nil || !c.Follow || out.flush() != nil {
		return err
	}
	for flag, err := range reader.Governance(ctx, after) {
		if ctx.Err() != nil {
			break
		} else if err != nil {
			return err
		}
		if show(flag); out.flush() != nil {
			break
		}
	}
	return nil
}
