// Package kafka is an [eventlog.Log] on an Apache Kafka cluster.
//
// An append is acknowledged once every in-sync replica has it. Producers that
// use transactions must be kept off the topics, because kafka-go cannot tell
// aborted records from committed ones.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/pipeline/eventlog/internal/driver"
)

const openTimeout = 5 * time.Second

// Log implements [eventlog.Log] on Kafka.
type Log struct {
	config    *connector
	client    *kafkago.Client
	transport *kafkago.Transport
	life      context.Context
	end       context.CancelCauseFunc

	partitions sync.Map // from eventlog.Partition to *partition
}

var _ eventlog.Log = (*Log)(nil)

// Open connects to a cluster. Unlike later calls it does not retry, so that a
// wrong address is reported within seconds. The log outlives ctx.
func Open(ctx context.Context, config Config) (*Log, error) {
	connector, err := config.connector()
	if err != nil {
		return nil, err
	}
	l := &Log{config: connector}
	l.life, l.end = context.WithCancelCause(context.Background())
	l.client, l.transport = connector.newClient(l.life, metadataTTL, nil)

	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	if _, err := l.freshMetadata(ctx); err != nil {
		err = fmt.Errorf("cannot connect to Kafka at %s: %w", strings.Join(config.Brokers, ", "), err)
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Close implements [eventlog.Log].
func (l *Log) Close() error {
	l.end(eventlog.ErrClosed)
	l.transport.CloseIdleConnections()
	return nil
}

// A partition is the state of appends to and reads from one that exists.
type partition struct {
	log     *Log
	name    eventlog.Partition
	appends *driver.Batcher[batch]
	ahead   readAhead
}

func (l *Log) partition(ctx context.Context, name eventlog.Partition) (*partition, error) {
	if err := driver.Ended(ctx, l.life); err != nil {
		return nil, err
	}
	known, ok := l.partitions.Load(name)
	if !ok {
		if err := l.checkPartition(ctx, name); err != nil {
			return nil, err
		}
		p := &partition{log: l, name: name}
		p.appends = driver.NewBatcher(l.life, p.produce)
		known, _ = l.partitions.LoadOrStore(name, p)
	}
	return known.(*partition), nil
}
