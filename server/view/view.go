// Package view is the read model: what the gateway knows of a market. It is
// built from the output streams alone, so it can be deleted and built again.
package view

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/singleflight"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/kv"
	"example.com/kvitto/internal/pebbledb"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/reputation"
)

// Streams are the outputs that the view keeps.
var Streams = []protocol.Stream{protocol.StreamVerdicts, protocol.StreamTransitions, protocol.StreamRefusals}

// A View is safe for concurrent use.
type View struct {
	// Validator, if set, signs checkpoints.
	Validator protocol.Key

	market     *topics.Market
	db         *kv.DB
	waiters    waiters
	growing    sync.Mutex
	surveying  sync.Mutex
	catchingUp singleflight.Group

	mu      sync.Mutex
	ranking *reputation.Table
}

// Open continues from the view in dir. A nil fs means the disk.
func Open(market *topics.Market, dir string, fs vfs.FS) (*View, error) {
	db, err := kv.Open(dir, fs, fmt.Sprintf("view, format 1, of market %v", market.Market), pebbledb.AppendOnly)
	if err != nil {
		return nil, err
	}
	v := &View{market: market, db: db, ranking: reputation.NewTable(reputation.Default)}
	var damage error
	err = db.Each(outcomeKey(0), outcomeKey(lastSeq), func(_ string, value []byte) bool {
		var closed []protocol.Transition
		if damage = protocol.Decode(value, &closed); damage == nil {
			damage = v.rank(closed)
		}
		return damage == nil
	})
	if err = errors.Join(err, damage); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return v, nil
}

// Close releases the view, once nothing uses it.
func (v *View) Close() error { return v.db.Close() }

// Run follows the streams until ctx ends.
func (v *View) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, stream := range Streams {
		group.Go(func() error {
			after, err := load[uint64](v.db, lastKey(stream))
			if err != nil {
				return err
			}
			w := v.db.NewWriter()
			return v.market.Follow(ctx, stream, after, func(outputs []topics.Output) error { return v.take(w, stream, outputs) })
		})
	}
	group.Go(func() error { return v.trail(ctx) })
	return group.Wait()
}

// trailEvery bounds how much a request for a case file or a history has to catch up on.
const trailEvery = time.Second

// trail keeps the tree near the transitions, and the survey too once anyone has asked for it.
func (v *View) trail(ctx context.Context) error {
	for {
		select {
		case <-time.After(trailEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
		begun, err := v.db.Get(surveyedKey)
		if err == nil && begun != nil {
			err = v.Survey(ctx)
		}
		if err == nil && v.Validator != nil {
			_, err = v.grow(ctx)
		}
		if err != nil {
			return err
		}
	}
}

type getter interface {
	Get(key string) ([]byte, error)
}

// load returns the zero value for a key that is not set.
func load[T any](from getter, key string) (value T, _ error) {
	data, err := from.Get(key)
	if data == nil {
		return value, err
	}
	err = protocol.Decode(data, &value)
	return value, err
}

func (v *View) take(w *kv.Writer, stream protocol.Stream, outputs []topics.Output) error {
	defer v.market.Measure("view", len(outputs), time.Now())
	tally, err := load[client.Tally](w, tallyKey(stream))
	if err != nil {
		return err
	}
	u := update{Writer: w, wake: []string{lastKey(stream)}, tally: tally}
	for _, output := range outputs {
		if err := u.index(stream, output); err != nil {
			return fmt.Errorf("%s number %d: %w", stream, output.Seq, err)
		}
	}
	last := outputs[len(outputs)-1].Seq
	u.put(lastKey(stream), last)
	u.put(tallyKey(stream), u.tally)
	if len(u.closed) > 0 {
		u.put(outcomeKey(last), u.closed)
	}
	// The ranking comes first, so that whoever sees a task closed finds it counted.
	if err := v.rank(u.closed); err != nil {
		return err
	}
	if err := u.Commit(); err != nil {
		return err
	}
	v.waiters.wake(u.wake)
	return nil
}

func (v *View) rank(closed []protocol.Transition) error {
	if len(closed) == 0 {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.ranking.AddRows(reputation.Rows(closed))
}

// Market returns the market's ID and present settings.
func (v *View) Market() (*client.Market, error) {
	settings, err := load[*protocol.Settings](v.db, settingsKey)
	if settings == nil {
		settings = &v.market.Settings
	}
	return &client.Market{ID: v.market.Market, Settings: *settings}, err
}

// Ranking lists the agents of a category, or of all if it is empty, best first.
func (v *View) Ranking(category string) []protocol.Standing {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.ranking.Ranking(category)
}
