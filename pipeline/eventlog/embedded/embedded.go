// Package embedded is an [eventlog.Log] in a local folder, for one process.
//
// A record is acknowledged, and shown to readers, only once it is synced to
// disk. After a failed write every call returns [ErrStopped], unless Pebble
// ends the process, as it does when it cannot change write-ahead logs. Either
// way, opening the folder again recovers it. No topic's records are erased.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/kvitto/internal/pebbledb"
	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/pipeline/eventlog/internal/driver"
)

var (
	// ErrStopped means that a write failed, so what is on disk is unknown.
	ErrStopped = errors.New("log stopped after a failed write")
	// ErrFormat means that the folder holds data that this version cannot read.
	ErrFormat = errors.New("unknown log format")
)

// Log implements [eventlog.Log] on Pebble.
type Log struct {
	life   context.Context
	end    context.CancelCauseFunc
	writes *driver.Batcher[write]
	close  func() error

	// Pebble panics when used after Close, so its users hold dbInUse for reading.
	dbInUse sync.RWMutex
	db      *pebble.DB

	creating sync.Mutex
	topicsMu sync.RWMutex
	topics   map[string][]*partition

	groupsMu sync.Mutex
	groups   map[groupName]*group
	commits  commits
}

var _ eventlog.Log = (*Log)(nil)

// Open opens the log in dir, creating it if need be.
func Open(dir string) (*Log, error) { return OpenFS(dir, nil) }

// OpenMemory returns an empty log that is never written to disk.
func OpenMemory() (*Log, error) { return OpenFS("log", vfs.NewMem()) }

// OpenFS is [Open] on the given file system. A nil fs means the disk.
func OpenFS(dir string, fs vfs.FS) (*Log, error) {
	db, err := pebbledb.Open(dir, fs, pebbledb.AppendOnly)
	if err != nil {
		return nil, err
	}
	l := &Log{db: db, topics: map[string][]*partition{}, groups: map[groupName]*group{}}
	l.life, l.end = context.WithCancelCause(context.Background())
	l.writes = driver.NewBatcher(l.life, l.flush)
	l.close = sync.OnceValue(l.shutDown)
	for _, step := range []func() error{l.checkFormat, l.loadTopics, l.loadCommits} {
		if err := step(); err != nil {
			return nil, errors.Join(fmt.Errorf("open %s: %w", dir, err), l.Close())
		}
	}
	return l, nil
}

// Close implements [eventlog.Log].
func (l *Log) Close() error { return l.close() }

func (l *Log) shutDown() error {
	err := l.saveCommits()
	l.end(eventlog.ErrClosed)
	l.dbInUse.Lock()
	defer l.dbInUse.Unlock()
	return errors.Join(err, l.db.Close())
}

// scan calls visit on each entry with a key in [lower, upper), in order, until
// it returns false. The bytes are valid only during the call.
func (l *Log) scan(lower, upper []byte, visit func(key, value []byte) bool) error {
	l.dbInUse.RLock()
	defer l.dbInUse.RUnlock()
	if l.life.Err() != nil {
		return context.Cause(l.life)
	}
	entries, err := l.db.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return err
	}
	for entries.First(); entries.Valid(); entries.Next() {
		if value, err := entries.ValueAndErr(); err != nil || !visit(entries.Key(), value) {
			break
		}
	}
	return entries.Close() // reports any error of the loop
}
