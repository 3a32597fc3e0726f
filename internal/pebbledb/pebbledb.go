// Package pebbledb opens the Pebble stores behind the embedded log and the
// services' state, so that all share one set of options.
package pebbledb

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// ErrLocked means that the folder is already open, here or in another process.
var ErrLocked = errors.New("the folder is in use by another process")

const (
	memTableBytes = 32 << 20
	maxMemTables  = 3
	// Pebble charges memtables to the block cache, so this bounds both.
	cacheBytes = maxMemTables*memTableBytes + 64<<20
)

// Open opens the store in dir, creating it if need be. A nil fs means the disk.
//
// Pebble ends the process when Commit or Apply fails to sync. To get an error
// instead, use ApplyNoSyncWait and SyncWait, and write nothing after one.
func Open(dir string, fs vfs.FS, tuning ...func(*pebble.Options)) (*pebble.DB, error) {
	if fs == nil {
		fs = vfs.Default
		// Within a process, Pebble tells locks apart by their path's spelling.
		var err error
		if dir, err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	o := options(privateFS{fs})
	for _, tune := range tuning {
		tune(o)
	}
	db, err := pebble.Open(dir, o)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	return db, nil
}

// AppendOnly tunes a store whose large values are seldom or never replaced. They are
// written once, to blob files, and compactions move only their keys.
func AppendOnly(o *pebble.Options) {
	o.Experimental.ValueSeparationPolicy = func() pebble.ValueSeparationPolicy {
		return pebble.ValueSeparationPolicy{Enabled: true, MinimumSize: 128, MaxBlobReferenceDepth: math.MaxInt32, TargetGarbageRatio: 1}
	}
}

// Lock makes a folder on disk if need be, and keeps other processes out of it.
func Lock(dir string) (io.Closer, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, ownerOnly)
	}
	if err != nil {
		return nil, err
	}
	lock, err := privateFS{vfs.Default}.Lock(filepath.Join(dir, "LOCK"))
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", dir, err)
	}
	return lock, nil
}

func options(fs vfs.FS) *pebble.Options {
	o := &pebble.Options{
		FS:     fs,
		Logger: quietLogger{pebble.DefaultLogger},
		// Named, so that a newer Pebble does not upgrade folders unasked.
		FormatMajorVersion:          pebble.FormatValueSeparation,
		CacheSize:                   cacheBytes,
		MemTableSize:                memTableBytes,
		MemTableStopWritesThreshold: maxMemTables,
		// Keys are hashes, so each compaction out of level 0 rewrites all of the next level.
		L0CompactionThreshold: 16,
		// Ride out bursts of writes instead of stalling on compaction.
		L0StopWritesThreshold:      48,
		LBaseMaxBytes:              256 << 20,
		CompactionConcurrencyRange: func() (lower, upper int) { return 1, 2 },
	}
	o.TargetFileSizes[0] = 8 << 20
	// Deeper levels inherit these.
	o.Levels[0].BlockSize = 16 << 10
	o.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	o.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionFastest })
	return o
}

// quietLogger drops Pebble's progress reports and keeps its errors.
type quietLogger struct{ pebble.Logger }

func (quietLogger) Infof(string, ...any) {}

func (quietLogger) Errorf(format string, args ...any) {
	slog.Error("storage fault", "error", fmt.Sprintf(format, args...))
}
