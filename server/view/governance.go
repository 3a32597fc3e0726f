package view

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/kv"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/server/anomaly"
)

const surveyedKey = "@z"

func conductKey(agent string) string { return "@a" + agent }

// surveyed is how far the survey has come.
type surveyed struct {
	Transitions, Refusals, Flags uint64
	// Event is the last that was chained.
	Event protocol.Digest
}

// A survey builds histories and the governance feed from one run of outputs.
type survey struct {
	*kv.Writer
	surveyed
	conduct map[string]*anomaly.Record
	err     error
}

// Survey brings histories and the governance feed up to date. It first runs when one
// of them is asked for, so that a market that uses neither pays for neither.
func (v *View) Survey(ctx context.Context) error {
	v.surveying.Lock()
	defer v.surveying.Unlock()
	s := survey{Writer: v.db.NewWriter()}
	transitions, noTransitions := v.Last(protocol.StreamTransitions)
	refusals, noRefusals := v.Last(protocol.StreamRefusals)
	s.surveyed, s.err = load[surveyed](s, surveyedKey)
	for s.note(cmp.Or(noTransitions, noRefusals)); s.err == nil && (s.Transitions < transitions || s.Refusals < refusals); s.note(ctx.Err()) {
		s.conduct = map[string]*anomaly.Record{}
		s.Transitions, noTransitions = v.scan(protocol.StreamTransitions, s.Transitions, s.transition)
		s.Refusals, noRefusals = v.scan(protocol.StreamRefusals, s.Refusals, s.refusal)
		for agent, record := range s.conduct {
			s.Set(conductKey(agent), protocol.Encode(record))
		}
		s.Set(surveyedKey, protocol.Encode(s.surveyed))
		s.Set(lastKey(client.StreamGovernance), protocol.Encode(s.Flags))
		if s.note(cmp.Or(noTransitions, noRefusals)); s.err == nil {
			s.err = s.Commit()
			v.waiters.wake([]string{lastKey(client.StreamGovernance)})
		}
	}
	return s.err
}

// KeepSurveying is Survey after each new output, until ctx ends.
func (v *View) KeepSurveying(ctx context.Context) error {
	return v.waiters.until(ctx, func() (bool, error) { return false, v.Survey(ctx) }, lastKey(protocol.StreamTransitions), lastKey(protocol.StreamRefusals))
}

func (s *survey) note(err error) { s.err = cmp.Or(s.err, err) }

func (s *survey) record(agent string) *anomaly.Record {
	if s.conduct[agent] == nil {
		record, err := load[anomaly.Record](s, conductKey(agent))
		s.note(err)
		s.conduct[agent] = &record
	}
	return s.conduct[agent]
}

var concerns = map[protocol.Change]client.Concern{
	protocol.ChangeFrozen: client.ConcernFrozen, protocol.ChangeUnfrozen: client.ConcernUnfrozen, protocol.ChangeSlashed: client.ConcernSlashed,
}

func (s *survey) transition(readers audience, output topics.Output) {
	var t protocol.Transition
	s.note(output.Decode(&t))
	raise := func(readers audience, flags ...client.Flag) {
		for _, flag := range flags {
			flag.Transition, flag.At, flag.Task = t.Seq, t.At, t.Task
			s.raise(readers, flag)
		}
	}
	// Anomalies are the operator's alone: they are suspicions, and draw on private tasks.
	records := anomaly.Records(s.record)
	if !t.Event.IsZero() && t.Event != s.Event {
		s.Event = t.Event
		s.chain(&t)
		raise(audience{}, records.Event(senderOf(&t), t.At)...)
	}
	raise(audience{}, records.Transition(&t)...)
	if concern := concerns[t.Change]; concern != "" {
		raise(readers, client.Flag{Concern: concern, Agent: t.Agent, Detail: t.Sentence()})
	}
}

func (s *survey) refusal(readers audience, output topics.Output) {
	if !bytes.Contains(output.JSON, []byte(protocol.CodeIllegible)) && !bytes.Contains(output.JSON, []byte(protocol.CodeFutharkRequired)) {
		return
	}
	var r protocol.Refusal
	if s.note(output.Decode(&r)); r.Reason.Code == protocol.CodeIllegible || r.Reason.Code == protocol.CodeFutharkRequired {
		s.raise(readers, client.Flag{Refusal: r.Seq, Concern: client.ConcernRefused, Agent: r.Sender, Detail: r.Reason.Detail + "."})
	}
}

func (s *survey) raise(readers audience, flag client.Flag) {
	s.Flags++
	flag.Seq = s.Flags
	text, err := json.Marshal(flag)
	s.note(err)
	s.Set(outputKey(client.StreamGovernance, flag.Seq), readers.label(text))
}

const (
	// Flags looks among the last flagsScan for pageFlags that the viewer may see.
	pageFlags, flagsScan = 200, 20_000
)

// Flags returns the latest of the governance feed, newest first.
func (v *View) Flags(ctx context.Context, viewer Viewer) ([]client.Flag, error) {
	err := v.Survey(ctx)
	last, noLast := v.Last(client.StreamGovernance)
	err = cmp.Or(err, noLast)
	var shown []topics.Output
	for after := last - min(last, flagsScan); err == nil && after < last; {
		after, err = v.scan(client.StreamGovernance, after, func(readers audience, output topics.Output) {
			if v.shows(readers, viewer) {
				shown = append(shown, output)
			}
		})
	}
	slices.Reverse(shown)
	flags := make([]client.Flag, min(len(shown), pageFlags))
	for i := range flags {
		err = cmp.Or(err, shown[i].Decode(&flags[i]))
	}
	return flags, err
}
