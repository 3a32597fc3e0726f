package lifecycle

import (
	"errors"

	"example.com/kvitto/lifecycle/exchange/community"
	"example.com/kvitto/lifecycle/task"
	"example.com/kvitto/protocol"
)

func (m *Machine) applyEntry(r *Record, index int, out *Outputs) (err error) {
	e, tx := &r.entries[index], m.View()
	source, rejection := r.source(e), e.Rejection
	if rejection == nil {
		err := followUp(tx, m.admit(e, source.Partition))
		if err == nil {
			err = community.Police(tx, e.event, e.InRunes)
		}
		if err != nil {
			tx.Discard()
			rejection = e.rejection(err)
		}
	}
	if m.Hash, err = tx.Commit(m.Hash, source); err != nil {
		return err
	}
	first := len(out.Transitions)
	if rejection != nil {
		m.Refusals++
		out.Refusals = append(out.Refusals, protocol.Refusal{Seq: m.Refusals, Source: source, Rejection: *rejection})
	} else {
		m.publish(r, index, out)
	}
	if m.Observe != nil {
		m.Observe(out.Transitions[first:])
	}
	return nil
}

func (e *entry) rejection(err error) *protocol.Rejection {
	rejection := &protocol.Rejection{
		Reason: *protocol.AsReason(err, protocol.CodeMalformed), Digest: e.id, Sender: e.event.Sender, Task: e.event.Task,
	}
	if conflict, ok := errors.AsType[*task.Conflict](err); ok {
		rejection.Winner = conflict.Winner
	}
	return rejection
}

// publish adds an admitted entry's results to the outputs.
func (m *Machine) publish(r *Record, index int, out *Outputs) {
	e, emitted := &r.entries[index], m.tx.Transitions
	source, isTick := r.source(e), e.event.Body.Type() == protocol.TypeTick
	// An event's ID opens its outcome, so only a private task's own private transitions name its events.
	named := len(emitted)
	if isTick {
		named = 0
	}
	for named > 0 && emitted[0].Private && (emitted[named-1].Task != e.event.Task || !emitted[named-1].Private) {
		named--
	}
	for i := range emitted {
		t := &emitted[i]
		if t.Source, t.Journal = source, r.Offset; r.batch != nil {
			t.At = min(max(r.batch.At, 0), protocol.MaxTime)
		}
		if i < named {
			t.Event, t.Last = e.id, i == named-1
		}
		if i == 0 && !isTick {
			if t.Text = e.event.Text; t.Agent != e.event.Sender {
				t.Sender = e.event.Sender
			}
		}
		if t.Change == protocol.ChangeKeyRotated {
			m.Rotated = t.Seq
		}
		if t.Settings != nil {
			m.adopt(*t.Settings)
			m.notify(out, protocol.Notice{Settings: t.Settings})
		}
	}
	out.Transitions = append(out.Transitions, emitted...)
	m.Transitions += uint64(len(emitted))
	if e.Verdict != nil {
		m.Verdicts++
		first := &emitted[0]
		out.Verdicts = append(out.Verdicts, protocol.AdmittedVerdict{
			Seq: m.Verdicts, Source: source, Event: e.id, Task: first.Task, Client: first.Client, Provider: first.Provider,
			Judges: first.Judges, Private: first.Private, Venue: first.Venue,
			Attempt: first.Attempt, On: e.event.Body.Type(), Verdict: *e.Verdict, Inclusion: r.batch.Inclusion(index),
		})
	}
}
