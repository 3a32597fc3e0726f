package kv_test

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/kvitto/internal/kv"
)

func open(t *testing.T, fs vfs.FS) *kv.DB {
	t.Helper()
	db, err := kv.Open("db", fs, "mine")
	if err != nil {
		t.Fatal(err)
	}
	return db
}

type reader interface {
	Get(key string) ([]byte, error)
	Each(from, to string, visit func(key string, value []byte) bool) error
}

func TestReadsAgreeWithAMap(t *testing.T) {
	db := open(t, vfs.NewMem())
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	anyKey := func() string { return string(rune('a' + random.IntN(12))) }
	compare := func(step int, r reader, model map[string]string) {
		key := anyKey()
		want, set := model[key]
		if got, err := r.Get(key); err != nil || string(got) != want || (got != nil) != set {
			t.Fatalf("step %d: %s is %q, %v; want %q, set: %t", step, key, got, err, want, set)
		}
		one, other, limit := anyKey(), anyKey(), 1+random.IntN(8)
		from, to := min(one, other), max(one, other)
		var visited, expected []string
		for _, key := range slices.Sorted(maps.Keys(model)) {
			if from <= key && key < to && len(expected) < limit {
				expected = append(expected, key+model[key])
			}
		}
		err := r.Each(from, to, func(key string, value []byte) bool {
			visited = append(visited, key+string(value))
			return len(visited) < limit
		})
		if err != nil || !slices.Equal(visited, expected) {
			t.Fatalf("step %d: %s to %s gave %v, %v; want %v", step, from, to, visited, err, expected)
		}
	}
	w, latest, committed := db.NewWriter(), map[string]string{}, map[string]string{}
	var queue []*kv.Staged
	var states []map[string]string
	for step := range 3000 {
		switch key := anyKey(); random.IntN(8) {
		case 0:
			queue, states = append(queue, w.Stage()), append(states, maps.Clone(latest))
		case 3, 4:
			if len(queue) > 0 {
				if err := queue[0].Commit(); err != nil {
					t.Fatal(err)
				}
				committed, queue, states = states[0], queue[1:], states[1:]
			}
		case 1, 2:
			w.Set(key, nil)
			delete(latest, key)
		default:
			latest[key] = "123"[:random.IntN(4)] // an empty value is still a value
			w.Set(key, []byte(latest[key]))
		}
		compare(step, w, latest)
		compare(step, db, committed)
	}
}

// The values fill the cache many times over, and some are too large for it.
func TestTheCacheNeverServesAnOldValue(t *testing.T) {
	db := open(t, vfs.NewMem())
	defer db.Close()
	random := rand.New(rand.NewPCG(3, 4))
	anyKey := func() string { return strconv.Itoa(random.IntN(6000)) }
	w, latest, noise := db.NewWriter(), map[string][]byte{}, make([]byte, 8<<10)
	for i := range noise {
		noise[i] = byte(random.Uint32())
	}
	for step := range 40_000 {
		var err error
		switch key, roll := anyKey(), random.IntN(200); {
		case roll == 0:
			err = w.Commit()
		case roll == 1:
			keys := make([]string, 200)
			for i := range keys {
				keys[i] = anyKey()
			}
			err = w.Prefetch(keys)
		case roll < 20:
			latest[key] = nil
			w.Set(key, nil)
		default:
			latest[key] = noise[random.IntN(3<<10):][:random.IntN(5<<10)]
			w.Set(key, latest[key])
		}
		key := anyKey()
		if got, failed := w.Get(key); err != nil || failed != nil || !bytes.Equal(got, latest[key]) || (got == nil) != (latest[key] == nil) {
			t.Fatalf("step %d: key %s has %d bytes, not the latest %d: %v, %v", step, key, len(got), len(latest[key]), err, failed)
		}
	}
}

func TestReopeningKeepsCommitsAndChecksTheStamp(t *testing.T) {
	fs := vfs.NewMem()
	db := open(t, fs)
	w := db.NewWriter()
	w.Set("kept", []byte("1"))
	if err := w.Commit(); err != nil {
		t.Fatal(err)
	}
	w.Set("kept", []byte("2"))
	if err := db.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := kv.Open("db", fs, "theirs"); err == nil || !strings.Contains(err.Error(), "holds mine, not theirs") {
		t.Errorf("another stamp gave %v", err)
	}
	db = open(t, fs)
	defer db.Close()
	if got, err := db.Get("kept"); string(got) != "1" {
		t.Errorf("got %q, %v", got, err)
	}
}
