package view

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"example.com/kvitto/client"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
)

// hashes reads the stored hashes of the tree over the transitions.
type hashes struct{ getter }

func (h hashes) ReadHashes(indexes []int64) ([]tlog.Hash, error) {
	found := make([]tlog.Hash, len(indexes))
	for i, index := range indexes {
		value, err := h.Get(hashKey(index))
		if copy(found[i][:], value) != tlog.HashSize {
			return nil, cmp.Or(err, fmt.Errorf("the view has lost hash %d of its tree", index))
		}
	}
	return found, nil
}

// grow brings the tree up to date and returns its size. It grows apart from
// the rest of the view, so that no answer to an event waits for it.
func (v *View) grow(ctx context.Context) (int64, error) {
	v.growing.Lock()
	defer v.growing.Unlock()
	w := v.db.NewWriter()
	size, err := load[uint64](w, treeSizeKey)
	goal, noGoal := load[uint64](w, lastKey(protocol.StreamTransitions))
	for err = cmp.Or(err, noGoal); err == nil && size < goal; {
		var failed error
		size, err = v.scan(protocol.StreamTransitions, size, func(_ audience, output topics.Output) {
			leaf := int64(output.Seq - 1)
			added, err := tlog.StoredHashes(leaf, output.JSON, hashes{w})
			for i := range added {
				w.Set(hashKey(tlog.StoredHashIndex(0, leaf)+int64(i)), added[i][:])
			}
			failed = cmp.Or(failed, err)
		})
		if w.Set(treeSizeKey, protocol.Encode(size)); cmp.Or(err, failed) != nil {
			return 0, cmp.Or(err, failed)
		}
		err = cmp.Or(w.Commit(), ctx.Err())
	}
	return int64(size), err
}

func digests(path []tlog.Hash) []protocol.Digest {
	converted := make([]protocol.Digest, len(path))
	for i, hash := range path {
		converted[i] = protocol.Digest(hash)
	}
	return converted
}

// sign returns the checkpoint of all transitions so far, and its size.
func (v *View) sign() (note string, size int64, err error) {
	if v.Validator == nil {
		return "", 0, protocol.Reasonf(protocol.CodeNotFound, "this gateway has no validator's key to sign a checkpoint with")
	}
	if size, err = v.grow(context.Background()); err != nil {
		return "", 0, err
	}
	root, err := tlog.TreeHash(size, hashes{v.db})
	return protocol.Checkpoint{Market: v.market.Market, Size: size, Root: protocol.Digest(root)}.Sign(v.Validator), size, err
}

// Checkpoint signs the transitions so far and, unless since is 0, proves that
// they start with the first so many.
func (v *View) Checkpoint(since int64) (*client.Checkpoint, error) {
	note, size, err := v.sign()
	switch {
	case err != nil || since == 0:
		return &client.Checkpoint{Note: note}, err
	case since > size:
		return nil, protocol.Reasonf(protocol.CodeNotFound, "this gateway has %d transitions, not %d", size, since)
	}
	path, err := tlog.ProveTree(size, since, hashes{v.db})
	return &client.Checkpoint{Note: note, Consistency: digests(path)}, err
}
