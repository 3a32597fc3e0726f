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
		_, end, err := market.Log.Bounds(ctx, market.Output(protocol.StreamTransitions))
		defer progress(end, end) // repeats take offsets and no numbers
		enough := errors.New("enough")
		if err == nil {
			err = market.Before(ctx, protocol.StreamTransitions, end, func(outputs []topics.Output) error {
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
				if progress(int64(outputs[len(outputs)-1].Seq), end); !yield(reputation.Rows(closed), nil) {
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
