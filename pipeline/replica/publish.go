package replica

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/kvitto/internal/kv"
	"example.com/kvitto/lifecycle"
	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
)

// A step is what some journal records came to: outputs, and writes not yet committed.
type step struct {
	lifecycle.Outputs
	writes *kv.Staged
}

// encode returns the step's outputs on a stream that come after a number.
func (s *step) encode(stream protocol.Stream, after uint64) ([]topics.Output, error) {
	switch stream {
	case protocol.StreamVerdicts:
		return encode(s.Verdicts, after, func(v *protocol.AdmittedVerdict) uint64 { return v.Seq })
	case protocol.StreamTransitions:
		return encode(s.Transitions, after, func(t *protocol.Transition) uint64 { return t.Seq })
	case protocol.StreamRefusals:
		return encode(s.Refusals, after, func(r *protocol.Refusal) uint64 { return r.Seq })
	}
	return encode(s.Notices, after, func(n *protocol.Notice) uint64 { return n.Seq })
}

func encode[T any](all []T, after uint64, seq func(*T) uint64) (outputs []topics.Output, _ error) {
	for i := range all {
		if number := seq(&all[i]); number > after {
			data, err := json.Marshal(&all[i])
			if err != nil {
				return nil, err
			}
			outputs = append(outputs, topics.Output{Seq: number, JSON: data})
		}
	}
	return outputs, nil
}

// checkTopics refuses a state that is ahead of its outputs. Publishing on from it
// would leave a gap in a topic, which stops every reader and cannot be filled later.
func (r *Replica) checkTopics(ctx context.Context) error {
	m := r.machine
	for stream, made := range map[protocol.Stream]uint64{
		protocol.StreamVerdicts: m.Verdicts, protocol.StreamTransitions: m.Transitions,
		protocol.StreamRefusals: m.Refusals, protocol.StreamNotices: m.Notices,
	} {
		_, end, err := r.market.Log.Bounds(ctx, r.market.Output(stream))
		if err != nil {
			return err
		}
		if uint64(end) < made {
			return fmt.Errorf("the stored state has made %d %s, and their topic holds only %d: "+
				"delete the state folder, and the node builds both again from the journal", made, stream, end)
		}
	}
	return nil
}

// publish commits each step once its outputs are durable in their topics. The stored
// state is thus never ahead of them, and a restart computes again whatever is missing.
func (r *Replica) publish(ctx context.Context, steps <-chan *step) error {
	// What is already in a topic, from before a crash or from another replica, is not sent again.
	found := map[protocol.Stream]uint64{}
	for _, stream := range protocol.Streams {
		last, err := r.market.Last(ctx, stream)
		if err != nil {
			return err
		}
		found[stream] = last
	}
	for s := range steps {
		var streams errgroup.Group
		for stream, after := range found {
			streams.Go(func() error { return r.send(ctx, s, stream, after) })
		}
		if err := streams.Wait(); err != nil {
			return err
		}
		if count := len(s.Transitions); count > 0 {
			r.published.Store(s.Transitions[count-1].Seq)
		}
		if err := s.writes.Commit(); err != nil {
			return fmt.Errorf("storing the state: %w", err)
		}
		r.recycle(s)
	}
	return nil
}

func (r *Replica) send(ctx context.Context, s *step, stream protocol.Stream, after uint64) error {
	outputs, err := s.encode(stream, after)
	if len(outputs) == 0 {
		return err
	}
	records := make([]eventlog.Record, len(outputs))
	for i, output := range outputs {
		records[i] = output.Record()
	}
	defer r.market.Measure("publish", len(records), time.Now())
	_, err = r.market.Log.Append(ctx, r.market.Output(stream), records...)
	return err
}

// recycle keeps a finished step's lists for their memory.
func (r *Replica) recycle(s *step) {
	select {
	case r.spare <- lifecycle.Outputs{Verdicts: s.Verdicts[:0], Transitions: s.Transitions[:0]}:
	default:
	}
}
