// Package kv holds state that can be rebuilt from the log. Writes gather in
// memory and commit together without a sync: a crash may lose the latest
// commits, but never part of one.
package kv

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/kvitto/internal/pebbledb"
)

// A DB is a store on disk. It is safe for concurrent use.
type DB struct{ db *pebble.DB }

const stampKey = "\xffstamp"

// Open opens the store in dir. The stamp names its format and its market: a
// store with another is refused.
func Open(dir string, fs vfs.FS, stamp string, tuning ...func(*pebble.Options)) (*DB, error) {
	db, err := pebbledb.Open(dir, fs, tuning...)
	if err != nil {
		return nil, err
	}
	d := &DB{db}
	found, err := d.Get(stampKey)
	if err == nil && found == nil {
		err = db.Set([]byte(stampKey), []byte(stamp), pebble.Sync)
	} else if err == nil && string(found) != stamp {
		err = fmt.Errorf("%s holds %s, not %s", dir, found, stamp)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return d, nil
}

// Close closes the store.
func (d *DB) Close() error { return d.db.Close() }

// Get returns a committed value, or nil.
func (d *DB) Get(key string) ([]byte, error) {
	value, closer, err := d.db.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return append([]byte{}, value...), closer.Close()
}

// Each visits the committed keys from one up to another, in order, while visit
// returns true.
func (d *DB) Each(from, to string, visit func(key string, value []byte) bool) error {
	it, err := d.db.NewIter(&pebble.IterOptions{LowerBound: []byte(from), UpperBound: []byte(to)})
	if err != nil {
		return err
	}
	for it.First(); it.Valid() && visit(string(it.Key()), bytes.Clone(it.Value())); it.Next() {
	}
	return it.Close()
}
