// Package replica runs the lifecycle on the journal and publishes its outputs.
// Replicas need no leader: all compute the same bytes, and readers drop repeats.
package replica

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sync/errgroup"

	"example.com/kvitto/internal/kv"
	"example.com/kvitto/lifecycle"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/pipeline/eventlog/topics"
)

// A Replica holds one copy of a market's state.
type Replica struct {
	market    *topics.Market
	db        *kv.DB
	published atomic.Uint64
	spare     chan lifecycle.Outputs

	mu      sync.Mutex
	writer  *kv.Writer
	machine *lifecycle.Machine
	// broken means that the machine is part way through a record, or closed.
	broken error
}

// store is the lifecycle's view of the database.
type store struct{ *kv.Writer }

func (s store) Put(key string, value []byte) error {
	s.Set(key, value)
	return nil
}

func (s store) Scan(from, to string, limit int) (pairs []state.Pair, _ error) {
	err := s.Each(from, to, func(key string, value []byte) bool {
		pairs = append(pairs, state.Pair{Key: key, Value: value})
		return len(pairs) < limit
	})
	return pairs, err
}

// Open continues from the state in dir. A nil fs means the disk.
func Open(market *topics.Market, dir string, fs vfs.FS) (*Replica, error) {
	db, err := kv.Open(dir, fs, fmt.Sprintf("state, format 1, of market %v", market.Market))
	if err != nil {
		return nil, err
	}
	r := &Replica{market: market, db: db, writer: db.NewWriter(), spare: make(chan lifecycle.Outputs, 2)}
	if r.machine, err = lifecycle.Open(store{r.writer}); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	r.published.Store(r.machine.Transitions)
	return r, nil
}

// Close releases the state, once Run has returned.
func (r *Replica) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.broken = errors.New("the replica is closed")
	return r.db.Close()
}

// Inspect lets read see the machine between two records.
func (r *Replica) Inspect(read func(*lifecycle.Machine, *state.Tx)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken != nil {
		return r.broken
	}
	tx := r.machine.View()
	read(r.machine, tx)
	return tx.Err()
}

// Published returns a number up to which transitions are in their topic.
func (r *Replica) Published() uint64 { return r.published.Load() }

// Run applies the journal and publishes until ctx ends or storage fails. Call it once.
func (r *Replica) Run(ctx context.Context) error {
	if err := r.checkTopics(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	ahead, steps := make(chan []*lifecycle.Record, 1), make(chan *step)
	from := r.machine.Journal
	group.Go(func() error {
		defer close(ahead)
		return r.read(ctx, from, ahead)
	})
	group.Go(func() error {
		defer close(steps)
		for records := range ahead {
			s, err := r.step(records)
			if err != nil {
				return err
			}
			select {
			case steps <- s:
			case <-ctx.Done():
				return ctx.Err() // no later step may be committed without this one
			}
		}
		return nil
	})
	group.Go(func() error { return r.publish(ctx, steps) })
	return group.Wait()
}

// readBytes keeps a commit small enough to stay in the processor's caches.
const readBytes = 1 << 20

func (r *Replica) read(ctx context.Context, from int64, ahead chan<- []*lifecycle.Record) error {
	for {
		records, err := r.decode(ctx, from)
		if err != nil {
			return err
		}
		from = records[len(records)-1].Offset + 1
		select {
		case ahead <- records:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// decode waits for journal records from an offset on, and prepares them on all cores.
func (r *Replica) decode(ctx context.Context, from int64) ([]*lifecycle.Record, error) {
	raw, err := r.market.Log.Read(ctx, r.market.Journal(), from, readBytes)
	if err != nil {
		return nil, fmt.Errorf("reading journal offset %d: %w", from, err)
	}
	records := make([]*lifecycle.Record, len(raw))
	var decoders errgroup.Group
	decoders.SetLimit(runtime.GOMAXPROCS(0))
	for i, record := range raw {
		decoders.Go(func() error {
			records[i] = lifecycle.Read(record.Offset, record.Value)
			return nil
		})
	}
	return records, decoders.Wait()
}

// Apply applies records and commits the state, for a replica that never runs. It publishes nothing.
func (r *Replica) Apply(records []*lifecycle.Record) error {
	s, err := r.step(records)
	if err != nil {
		return err
	}
	defer r.recycle(s)
	return s.writes.Commit()
}

func (r *Replica) step(records []*lifecycle.Record) (s *step, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken == nil {
		s, r.broken = r.apply(records)
	}
	return s, r.broken
}

func (r *Replica) apply(records []*lifecycle.Record) (*step, error) {
	var keys []string
	entries := 0
	for _, record := range records {
		keys, entries = record.Reads(keys), entries+record.Entries()
	}
	defer r.market.Measure("apply", entries, time.Now())
	if err := r.writer.Prefetch(keys); err != nil {
		return nil, err
	}
	s := new(step)
	select {
	case s.Outputs = <-r.spare:
	default:
	}
	for _, record := range records {
		if err := r.machine.Apply(record, &s.Outputs); err != nil {
			return nil, err
		}
	}
	for _, why := range s.Ignored {
		slog.Warn("ignored", "cause", why)
	}
	s.writes = r.writer.Stage()
	return s, nil
}
