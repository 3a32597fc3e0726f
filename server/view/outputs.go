package view

import (
	"context"
	"fmt"
	"slices"

	"example.com/kvitto/client"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
)

// text returns the JSON of an output that the view has.
func (v *View) text(stream protocol.Stream, seq uint64) ([]byte, error) {
	stored, err := v.db.Get(outputKey(stream, seq))
	if err != nil {
		return nil, err
	} else if stored == nil {
		return nil, fmt.Errorf("the view has lost number %d of %s", seq, stream)
	}
	_, text := unlabel(stored)
	return text, nil
}

func output[T any](v *View, stream protocol.Stream, seq uint64) (*T, error) {
	text, err := v.text(stream, seq)
	if err != nil {
		return nil, err
	}
	value := new(T)
	return value, topics.Output{JSON: text}.Decode(value)
}

func (v *View) transition(seq uint64) (*protocol.Transition, error) {
	return output[protocol.Transition](v, protocol.StreamTransitions, seq)
}

// verdict waits, since the transition that names a verdict may come before it.
func (v *View) verdict(ctx context.Context, seq uint64) (*protocol.AdmittedVerdict, error) {
	err := v.waiters.until(ctx, func() (bool, error) {
		last, err := load[uint64](v.db, lastKey(protocol.StreamVerdicts))
		return last >= seq, err
	}, outputKey(protocol.StreamVerdicts, seq))
	if err != nil {
		return nil, err
	}
	return output[protocol.AdmittedVerdict](v, protocol.StreamVerdicts, seq)
}

// runBytes bounds how much of a stream one call looks through.
const runBytes = 256 << 10

// scan visits a run of outputs after a number, and returns the last that it came to.
func (v *View) scan(stream protocol.Stream, after uint64, visit func(audience, topics.Output)) (last uint64, _ error) {
	last, size := after, 0
	err := v.db.Each(outputKey(stream, after+1), outputKey(stream, lastSeq), func(key string, stored []byte) bool {
		readers, text := unlabel(stored)
		last, size = state.NumberOf(key[2:]), size+len(text)
		visit(readers, topics.Output{Seq: last, JSON: text})
		return size < runBytes
	})
	return last, err
}

// A Feed is one reader's place in a stream.
type Feed struct {
	Viewer Viewer
	Stream protocol.Stream
	After  uint64
	// Own leaves out the public outputs that do not concern the viewer.
	Own bool
}

// Next waits for a run of outputs, moves the feed past it, and returns those
// that the viewer sees, which may be none.
func (v *View) Next(ctx context.Context, f *Feed) (outputs []topics.Output, _ error) {
	from := f.After
	err := v.waiters.until(ctx, func() (_ bool, err error) {
		f.After, err = v.scan(f.Stream, from, func(readers audience, output topics.Output) {
			if readers.concerns(f.Viewer) || !f.Own && v.shows(readers, f.Viewer) {
				outputs = append(outputs, output)
			}
		})
		return f.After > from, err
	}, lastKey(f.Stream))
	return outputs, err
}

// Outcome waits for what became of an event that lies at source. For an event
// that had been admitted before, that is its first outcome. Whoever knows an
// event's ID has seen the event, and is shown what its sender is, unless that is [Guarded].
func (v *View) Outcome(ctx context.Context, event protocol.Digest, source protocol.Position) (*client.Ack, error) {
	ack := &client.Ack{Event: event, Source: source}
	var last uint64
	err := v.waiters.until(ctx, func() (_ bool, err error) {
		if last, err = load[uint64](v.db, eventKey(event)); last != 0 || err != nil {
			return true, err
		}
		seq, err := load[uint64](v.db, refusalKey(source))
		if seq == 0 {
			return false, err
		}
		refusal, err := output[protocol.Refusal](v, protocol.StreamRefusals, seq)
		if err == nil && refusal.Digest == event && refusal.Reason.Code != protocol.CodeDuplicate {
			ack.Refusal = refusal
		}
		return ack.Refusal != nil, err
	}, eventKey(event), refusalKey(source))
	for seq := last; seq > 0 && err == nil; seq-- {
		var t *protocol.Transition
		if t, err = v.transition(seq); err != nil || t.Event != event {
			break
		}
		if ack.Transitions = append(ack.Transitions, *t); t.Verdict != 0 {
			ack.Verdict, err = v.verdict(ctx, t.Verdict)
		}
	}
	if slices.Reverse(ack.Transitions); len(ack.Transitions) > 0 {
		own := ack.Transitions[0].Task
		ack.Transitions = slices.DeleteFunc(ack.Transitions, func(t protocol.Transition) bool { return t.Private && t.Task != own })
	}
	return ack, err
}

// Guarded reports whether an outcome's event has an ID that gets out to people who may
// not see the event: a task's terms name its request for a route.
func Guarded(ack *client.Ack) bool {
	return len(ack.Transitions) > 0 && ack.Transitions[0].Change == protocol.ChangeRouteAsked
}

// Last returns the number of a stream's latest output.
func (v *View) Last(stream protocol.Stream) (uint64, error) {
	return load[uint64](v.db, lastKey(stream))
}
