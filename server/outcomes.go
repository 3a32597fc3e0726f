package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"

	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/reputation"
	"example.com/kvitto/reputation/outcomes"
)

// Outcomes reads from a market's topics the outcomes that it has published so far.
func Outcomes(ctx context.Context, market topics.Set, progress func(done, total int64)) iter.Seq2[[]outcomes.Row, error] {
	return func(yield func([]outcomes.Row, error) bool) {
		last, err := market.Last(ctx, protocol.StreamTransitions)
		enough := errors.New("enough")
		if err == nil && last > 0 {
			err = market.Follow(ctx, protocol.StreamTransitions, 0, func(outputs []topics.Output) error {
				var closed []protocol.Transition
				for _, output := range outputs {
					if !bytes.Contains(output.JSON, []byte(`"outcome"`)) {
						continue
					}
					closed = append(closed, protocol.Transition{})
					if err := output.Decode(&closed[len(closed)-1]); err != nil {
						return fmt.Errorf("transition %d: %w", output.Seq, err)
					}
				}
				done := outputs[len(outputs)-1].Seq
				if progress(int64(done), int64(last)); !yield(reputation.Rows(closed), nil) || done >= last {
					return enough
				}
				return nil
			})
		}
		if err != nil && !errors.Is(err, enough) {
			yield(nil, err)
		}
	}
}
