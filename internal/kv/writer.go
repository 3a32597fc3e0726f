package kv

import (
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"golang.org/x/sync/errgroup"
)

// A Writer gathers writes for one goroutine, and reads through them. It
// remembers what it has read, so nobody else may write those keys.
type Writer struct {
	db      *DB
	pending map[string][]byte
	// staged are on their way to the store, oldest first.
	staged []*Staged
	// recent and older hold committed values, and nil for keys known to be unset.
	recent, older map[string][]byte
	recentBytes   int
}

// generationBytes bounds recent, and so older.
const generationBytes = 8 << 20

// NewWriter returns a writer with nothing pending.
func (d *DB) NewWriter() *Writer {
	return &Writer{db: d, pending: map[string][]byte{}, recent: map[string][]byte{}}
}

func (w *Writer) remember(key string, value []byte) {
	const perEntry = 64
	if w.recentBytes += perEntry + len(key) + len(value); w.recentBytes > generationBytes {
		clear(w.older)
		if w.older, w.recent, w.recentBytes = w.recent, w.older, 0; w.recent == nil {
			w.recent = map[string][]byte{}
		}
	}
	w.recent[key] = value
}

func (w *Writer) known(key string) (value []byte, found bool) {
	if value, found = w.pending[key]; found {
		return value, true
	}
	for _, s := range slices.Backward(w.staged) {
		if value, found = s.writes[key]; found {
			return value, true
		}
	}
	if value, found = w.recent[key]; found {
		return value, true
	}
	if value, found = w.older[key]; found {
		w.remember(key, value)
	}
	return value, found
}

// Get returns the latest value, or nil.
func (w *Writer) Get(key string) (value []byte, err error) {
	value, found := w.known(key)
	if !found {
		if value, err = w.db.Get(key); err == nil {
			w.remember(key, value)
		}
	}
	return value, err
}

// Prefetch reads keys on all cores, so that Get finds them at once. It reorders keys.
func (w *Writer) Prefetch(keys []string) error {
	keys = slices.DeleteFunc(keys, func(key string) bool {
		_, found := w.known(key)
		return found
	})
	slices.Sort(keys)
	keys = slices.Compact(keys)
	values := make([][]byte, len(keys))
	var readers errgroup.Group
	const leastShare = 64
	share := max(len(keys)/runtime.GOMAXPROCS(0)+1, leastShare)
	for from := 0; from < len(keys); from += share {
		readers.Go(func() error { return w.db.getSorted(keys[from:min(from+share, len(keys))], values[from:]) })
	}
	if err := readers.Wait(); err != nil {
		return err
	}
	for i, key := range keys {
		w.remember(key, values[i])
	}
	return nil
}

// getSorted uses one iterator, and the filters of the last level, which Get passes over.
func (d *DB) getSorted(keys []string, values [][]byte) error {
	it, err := d.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
	if err != nil {
		return err
	}
	for i, key := range keys {
		if it.SeekPrefixGE([]byte(key)) {
			values[i] = append([]byte{}, it.Value()...)
		}
		if it.Error() != nil {
			break // the next seek would forget it
		}
	}
	return it.Close()
}

// Set keeps value under key, or deletes the key if value is nil.
func (w *Writer) Set(key string, value []byte) { w.pending[key] = value }

// Each is [DB.Each] with the staged and pending writes laid over it.
func (w *Writer) Each(from, to string, visit func(key string, value []byte) bool) error {
	laid := map[string][]byte{}
	lay := func(writes map[string][]byte) {
		for key, value := range writes {
			if from <= key && key < to {
				laid[key] = value
			}
		}
	}
	for _, s := range w.staged {
		lay(s.writes)
	}
	lay(w.pending)
	fresh, more := slices.Sorted(maps.Keys(laid)), true
	visitFreshBefore := func(end string) {
		for ; more && len(fresh) > 0 && fresh[0] < end; fresh = fresh[1:] {
			more = laid[fresh[0]] == nil || visit(fresh[0], laid[fresh[0]])
		}
	}
	err := w.db.Each(from, to, func(key string, value []byte) bool {
		visitFreshBefore(key)
		if _, written := laid[key]; more && !written {
			more = visit(key, value)
		}
		return more
	})
	visitFreshBefore(to)
	return err
}

// Staged are writes that a [Writer] reads through until they are committed.
type Staged struct {
	db        *DB
	writes    map[string][]byte
	committed atomic.Bool
}

// Stage sets the pending writes aside, for any goroutine to commit in the order of staging.
func (w *Writer) Stage() *Staged {
	s := &Staged{db: w.db, writes: w.pending}
	w.staged, w.pending = append(w.staged, s), make(map[string][]byte, len(s.writes))
	w.retire()
	return s
}

// largeValue is the size past which a committed value is not worth remembering.
const largeValue = 4 << 10

// retire moves staged writes that have been committed to the cache.
func (w *Writer) retire() {
	for len(w.staged) > 0 && w.staged[0].committed.Load() {
		for key, value := range w.staged[0].writes {
			if len(value) <= largeValue {
				w.remember(key, value)
			} else {
				delete(w.recent, key)
				delete(w.older, key)
			}
		}
		w.staged = slices.Delete(w.staged, 0, 1)
	}
}

// Commit applies the pending writes at once.
func (w *Writer) Commit() error {
	defer w.retire()
	return w.Stage().Commit()
}

// Commit applies the writes at once.
func (s *Staged) Commit() error {
	size := 0
	for key, value := range s.writes {
		size += len(key) + len(value) + 8
	}
	batch := s.db.db.NewBatchWithSize(size + 64)
	defer batch.Close()
	// Pebble inserts sorted keys faster.
	for _, key := range slices.Sorted(maps.Keys(s.writes)) {
		var err error
		if value := s.writes[key]; value == nil {
			err = batch.Delete([]byte(key), nil)
		} else {
			err = batch.Set([]byte(key), value, nil)
		}
		if err != nil {
			return err
		}
	}
	err := batch.Commit(pebble.NoSync)
	s.committed.Store(err == nil)
	return err
}
