// Package worker verifies submissions and writes them to the journal. It keeps
// no state, so any number of workers can share a market's partitions.
package worker

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers"
)

// Batches are cut at these sizes. The second leaves room in a record for one
// more entry of the largest size.
const (
	maxBatchEntries = 1024
	maxBatchBytes   = 8 << 20
)

// A Worker turns a partition's records into signed batches.
type Worker struct {
	Market   protocol.MarketID
	Key      protocol.Key
	Verifier *verifiers.Verifier
	// Now, if set, dates the batches.
	Now func() time.Time
}

// Batches returns the journal records that cover submissions from an offset on.
func (w *Worker) Batches(trust protocol.Trust, from protocol.Position, records []eventlog.Record) (journal []eventlog.Record) {
	head := protocol.BatchHead{Market: w.Market, Partition: from.Partition, From: from.Offset}
	if w.Now != nil {
		head.At = protocol.TimeOf(w.Now())
	}
	for chunk := range slices.Chunk(records, maxBatchEntries) {
		values := make([][]byte, len(chunk))
		for i, record := range chunk {
			values[i] = record.Value
		}
		var encoded [][]byte
		size := 0
		for i, entry := range w.Verifier.Entries(w.Market, trust, values) {
			entry.Offset = chunk[i].Offset
			encoded = append(encoded, protocol.Encode(&entry))
			if size += len(encoded[len(encoded)-1]); size >= maxBatchBytes || i == len(chunk)-1 {
				head.To = entry.Offset + 1
				journal = append(journal, eventlog.Record{Value: protocol.SignBatch(w.Key, head, encoded)})
				head.From, encoded, size = head.To, nil, 0
			}
		}
	}
	return journal
}

type service struct {
	Worker
	market  *topics.Market
	notices *notices
	// cores lets records gather into large batches while all cores are busy.
	cores *semaphore.Weighted
}

// Run works on this process's share of the partitions until ctx ends. It stops
// with an error if the key is not, or stops being, a validator's.
func Run(ctx context.Context, market *topics.Market, key protocol.Key, verifier *verifiers.Verifier) error {
	settings, last, err := market.Current(ctx)
	if err != nil {
		return err
	}
	s := service{
		Worker: Worker{market.Market, key, verifier, time.Now}, market: market,
		notices: &notices{key: key.Public(), running: map[int]context.CancelCauseFunc{}},
		cores:   semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))),
	}
	if err := s.notices.take(protocol.Notice{Settings: settings}); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return market.Notices(ctx, last, s.notices.take) })
	group.Go(func() error { return market.Log.Share(ctx, market.Workers(), market.Submissions(), s.work) })
	return group.Wait()
}

// commitPause bounds how often a partition's offset is committed. What a stop
// leaves uncommitted is verified again, and the lifecycle skips it.
const commitPause = 100 * time.Millisecond

// work commits beside verifying, so that no batch waits for the commit of the one before.
func (s *service) work(ctx context.Context, claim eventlog.Claim) error {
	group, ctx := errgroup.WithContext(ctx)
	reached := make(chan int64, 1)
	group.Go(func() error {
		return s.follow(ctx, claim, func(next int64) {
			select {
			case <-reached:
			default:
			}
			reached <- next
		})
	})
	group.Go(func() error {
		for {
			select {
			case next := <-reached:
				if err := claim.Commit(ctx, next); err != nil {
					return err
				}
			case <-ctx.Done():
				return nil // follow says why
			}
			select {
			case <-time.After(commitPause):
			case <-ctx.Done():
			}
		}
	})
	return group.Wait()
}

// follow runs a partition, and starts over wherever the lifecycle asks it to.
func (s *service) follow(ctx context.Context, claim eventlog.Claim, reach func(next int64)) error {
	for from := claim.Start(); ; {
		attempt, release := s.notices.watch(ctx, claim.Partition().Index)
		err := s.run(attempt, claim.Partition(), from, reach)
		release()
		resume, asked := errors.AsType[resumeAt](context.Cause(attempt))
		if !asked {
			return err
		}
		from = int64(resume)
	}
}

// announce writes an empty batch where the work starts. If earlier batches were
// ignored, the lifecycle then asks for them without waiting for another event.
func (s *service) announce(ctx context.Context, partition int, from int64) error {
	if from == 0 {
		return nil
	}
	empty := protocol.SignBatch(s.Key, protocol.BatchHead{Market: s.Market, Partition: partition, From: from, To: from}, [][]byte{})
	_, err := s.market.Log.Append(ctx, s.market.Journal(), eventlog.Record{Value: empty})
	return err
}

func (s *service) run(ctx context.Context, partition eventlog.Partition, from int64, reach func(next int64)) error {
	if err := s.announce(ctx, partition.Index, from); err != nil {
		return err
	}
	for {
		records, err := s.market.Log.Read(ctx, partition, from, topics.ReadBytes)
		if err != nil {
			return fmt.Errorf("reading offset %d of partition %d: %w", from, partition.Index, err)
		}
		if err := s.cores.Acquire(ctx, 1); err != nil {
			return err
		}
		start := time.Now()
		journal := s.Batches(s.notices.currentTrust(), protocol.Position{Partition: partition.Index, Offset: from}, records)
		s.cores.Release(1)
		s.market.Measure("verify", len(records), start)
		start = time.Now()
		if _, err := s.market.Log.Append(ctx, s.market.Journal(), journal...); err != nil {
			return err
		}
		s.market.Measure("journal", len(records), start)
		from = records[len(records)-1].Offset + 1
		reach(from)
	}
}
