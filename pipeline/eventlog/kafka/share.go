package kafka

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	kafkago "github.com/segmentio/kafka-go"

	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/pipeline/eventlog/internal/driver"
)

const (
	// sessionTimeout is how long a killed member keeps its partitions.
	sessionTimeout = 10 * time.Second
	// Members hear of a rebalance at their next heartbeat.
	heartbeatInterval = 500 * time.Millisecond
	leaveTimeout      = 2 * time.Second
)

// Share implements [eventlog.Log].
func (l *Log) Share(ctx context.Context, group, topic string, work func(context.Context, eventlog.Claim) error) error {
	if _, err := l.Partitions(ctx, topic); err != nil {
		return err
	}
	m := &member{log: l, topic: topic, work: work}
	var err error
	m.group, err = kafkago.NewConsumerGroup(kafkago.ConsumerGroupConfig{
		ID:                    group,
		Brokers:               l.config.Brokers,
		Dialer:                l.config.newDialer(),
		Topics:                []string{topic},
		GroupBalancers:        []kafkago.GroupBalancer{&m.balancer},
		HeartbeatInterval:     heartbeatInterval,
		SessionTimeout:        sessionTimeout,
		RebalanceTimeout:      2 * sessionTimeout,
		JoinGroupBackoff:      longestPause,
		WatchPartitionChanges: true,
	})
	if err != nil {
		return err
	}
	defer m.leave()
	for {
		if err := m.serveGeneration(ctx); err != nil {
			return err
		}
	}
}

type member struct {
	log      *Log
	topic    string
	work     func(context.Context, eventlog.Claim) error
	group    *kafkago.ConsumerGroup
	balancer balancer
}

// serveGeneration works on one assignment. It returns nil if another is due.
func (m *member) serveGeneration(ctx context.Context) error {
	var generation *kafkago.Generation
	err := m.log.retry(ctx, func(ctx context.Context) (err error) {
		generation, err = m.group.Next(ctx)
		return err
	})
	if err != nil {
		return err
	}
	live, revoke := driver.Both(ctx, m.log.life)
	defer revoke()

	// The group rejoins when this function returns. It waits for the work, and
	// if the member is about to leave, for that too.
	leaving := make(chan bool, 1)
	generation.Start(func(current context.Context) {
		context.AfterFunc(current, revoke)
		if <-leaving {
			<-current.Done()
		}
	})
	if m.balancer.sawNoPartitions.Swap(false) {
		time.AfterFunc(longestPause, revoke)
	}
	// The claims share one request at a time: kafka-go spins while several await answers on one connection.
	commits := driver.NewBatcher(m.log.life, func(_ context.Context, next *offsets) error {
		return generation.CommitOffsets(map[string]map[int]int64{m.topic: *next})
	})
	if _, err = m.log.Partitions(ctx, m.topic); err == nil { // it may have been deleted
		err = driver.RunClaims(live, generation.Assignments[m.topic], func(ctx context.Context, a kafkago.PartitionAssignment) error {
			return m.hold(ctx, &claim{commits, revoke, eventlog.Partition{Topic: m.topic, Index: a.ID}, a.Offset})
		})
	}
	if err == nil {
		err = driver.Ended(ctx, m.log.life)
	}
	leaving <- err != nil
	return err
}

func (m *member) hold(ctx context.Context, c *claim) (err error) {
	if c.start == kafkago.FirstOffset {
		if c.start, _, err = m.log.Bounds(ctx, c.partition); err != nil {
			return err
		}
	}
	return m.work(ctx, c)
}

// leave hands the partitions over at once. Close cannot interrupt a join or a
// silent broker, so it may have to finish in the background.
func (m *member) leave() {
	left := make(chan struct{})
	go func() {
		defer close(left)
		_ = m.group.Close() // always nil
	}()
	select {
	case <-left:
	case <-time.After(leaveTimeout):
	}
}

// balancer notices when the group's leader asks a broker that has not heard of
// the topic yet. kafka-go then leaves every member idle until the next rebalance.
type balancer struct {
	kafkago.RangeGroupBalancer
	sawNoPartitions atomic.Bool
}

func (b *balancer) AssignGroups(members []kafkago.GroupMember, partitions []kafkago.Partition) kafkago.GroupMemberAssignments {
	b.sawNoPartitions.Store(len(partitions) == 0)
	return b.RangeGroupBalancer.AssignGroups(members, partitions)
}

// offsets are by partition.
type offsets = map[int]int64

type claim struct {
	commits   *driver.Batcher[offsets]
	revoke    context.CancelFunc
	partition eventlog.Partition
	start     int64
}

func (c *claim) Partition() eventlog.Partition { return c.partition }

func (c *claim) Start() int64 { return c.start }

// Commit gives the claim up on a passing fault. A generation is tied to one
// connection and one coordinator, so only the next one can try again.
func (c *claim) Commit(ctx context.Context, next int64) error {
	sent, err := c.commits.Write(ctx, 0, func(batch *offsets) {
		if *batch == nil {
			*batch = offsets{}
		}
		(*batch)[c.partition.Index] = next
	})
	if sent != nil && passing(err) {
		c.revoke()
		return fmt.Errorf("%w: lost the partition: %w", context.Canceled, err)
	}
	return err
}
