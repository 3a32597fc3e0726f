package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/kvitto/lifecycle"
	"example.com/kvitto/lifecycle/ledger"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/keyfile"
	"example.com/kvitto/server"
)

// A floor is a market on disk whose events are written straight to its log.
type floor struct {
	*server.Node
	*Trade
	config server.Config
	ctx    context.Context
	stop   func()
	fail   func(error)
}

// openFloor founds a market in a temporary folder, with a client and its providers.
func openFloor(config server.Config, fail func(error)) (f *floor, err error) {
	f = &floor{config: config, stop: func() {}, fail: fail}
	if f.config.Data, err = os.MkdirTemp("", "kvitto-bench-"); err != nil {
		return nil, err
	}
	err = f.start()
	operator, noKey := keyfile.Load(filepath.Join(f.config.Data, server.OperatorKeyFile))
	if err = errors.Join(err, noKey); err != nil {
		f.remove()
		return nil, err
	}
	f.Trade = NewTrade(f.Market.Market, operator)
	for i, event := range f.Opening() {
		f.append(f.partition([]*protocol.SignedEvent{event}))
		f.await(func(m *lifecycle.Machine, _ *state.Tx) bool { return m.Transitions > uint64(i) })
	}
	return f, nil
}

func (f *floor) start() error {
	node, err := server.Open(context.Background(), f.config)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running errgroup.Group
	running.Go(func() error { defer cancel(); return node.Run(ctx) })
	f.Node, f.ctx, f.stop = node, ctx, func() {
		cancel()
		if err := running.Wait(); err != nil {
			f.fail(err)
		}
	}
	return nil
}

func (f *floor) remove() {
	f.stop()
	if err := os.RemoveAll(f.config.Data); err != nil {
		f.fail(err)
	}
}

// commit makes tasks whose delivery windows are running. It returns their
// submissions, unsent, and the peer's check of each.
func (f *floor) commit(s *supplier, tasks int) (deliveries []*protocol.SignedEvent, checks []func() error) {
	agreements := make([]*protocol.SignedEvent, 2*tasks)
	deliveries, checks = make([]*protocol.SignedEvent, tasks), make([]func() error, tasks)
	spread(tasks, func(i int) {
		order := f.Order(s.terms)
		evidence, check, err := s.supply(order)
		if err != nil {
			f.fail(err)
		}
		copy(agreements[2*i:], order.Agreement)
		deliveries[i], checks[i] = order.Seller.Submission(&order.Terms, evidence), check
	})
	f.append(f.partition(agreements))
	f.await(func(m *lifecycle.Machine, tx *state.Tx) bool { return f.allCharged(tx) && m.AwaitsTick(tx) == 0 })
	return deliveries, checks
}

// allCharged reports whether the price of every order has left the client's wallet.
func (f *floor) allCharged(tx *state.Tx) bool {
	return ledger.Balance(tx, protocol.Wallet(f.Buyer.Name)) == tradeFunds-protocol.Money(f.orders.Load())*protocol.Unit
}

// awaitSettlement returns once every order has been paid.
func (f *floor) awaitSettlement() {
	f.await(func(m *lifecycle.Machine, tx *state.Tx) bool {
		judged := m.Verdicts >= uint64(f.orders.Load())
		if judged && !f.allCharged(tx) {
			f.fail(errors.New("valid work was refunded"))
		}
		return judged
	})
}

func (f *floor) partition(events []*protocol.SignedEvent) [][]eventlog.Record {
	records := make([][]eventlog.Record, f.Market.Settings.Partitions)
	for _, event := range events {
		key := event.PartitionKey()
		to := &records[eventlog.PartitionFor(key, len(records))]
		*to = append(*to, eventlog.Record{Key: key, Value: event.Bytes()})
	}
	return records
}

// append writes as a producer does: each partition on its own, in batches.
func (f *floor) append(records [][]eventlog.Record) {
	var producers errgroup.Group
	for index := range records {
		producers.Go(func() error {
			for batch := range slices.Chunk(records[index], 256) {
				if _, err := f.Market.Log.Append(f.ctx, eventlog.Partition{Topic: f.Market.Submissions(), Index: index}, batch...); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := producers.Wait(); err != nil {
		f.fail(err)
	}
}

// await returns once done is true of the state, and all that led there is published.
func (f *floor) await(done func(*lifecycle.Machine, *state.Tx) bool) {
	for reached := false; !reached; time.Sleep(time.Millisecond) {
		var refusals uint64
		err := f.Replica.Inspect(func(m *lifecycle.Machine, tx *state.Tx) {
			refusals, reached = m.Refusals, done(m, tx) && f.Replica.Published() == m.Transitions
		})
		if err != nil || refusals > 0 {
			f.fail(errors.Join(err, fmt.Errorf("the market refused %d events", refusals)))
			return
		}
	}
}
