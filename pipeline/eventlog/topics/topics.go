// Package topics names a market's topics on a log, and writes and reads them.
package topics

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/goccy/go-json"

	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/protocol"
)

// DefaultPrefix starts the topic names unless several markets share a cluster.
const DefaultPrefix = "kvitto"

// ReadBytes is how much a reader asks the log for at once.
const ReadBytes = 4 << 20

// A Set is one market's topics.
type Set struct {
	Log    eventlog.Log
	Prefix string
}

// Submissions returns the name of the topic that events are sent to.
func (s Set) Submissions() string { return s.Prefix + ".submissions" }

// Workers returns the name of the group that shares the submissions.
func (s Set) Workers() string { return s.Prefix + ".workers" }

// Journal returns the journal's only partition.
func (s Set) Journal() eventlog.Partition { return eventlog.Partition{Topic: s.Prefix + ".journal"} }

// Output returns a stream's only partition.
func (s Set) Output(stream protocol.Stream) eventlog.Partition {
	return eventlog.Partition{Topic: s.Prefix + "." + string(stream)}
}

// All lists the topics of a market with so many partitions of submissions.
func (s Set) All(partitions int) []eventlog.Topic {
	all := []eventlog.Topic{{Name: s.Submissions(), Partitions: partitions}, {Name: s.Journal().Topic, Partitions: 1, Forever: true}}
	for _, stream := range protocol.Streams {
		all = append(all, eventlog.Topic{Name: s.Output(stream).Topic, Partitions: 1, Forever: true})
	}
	return all
}

// A Market is the topics of a market that exists.
type Market struct {
	Set
	*protocol.Genesis
	// Meter, if set, hears how long a stage of this process took over so many items.
	Meter func(stage string, items int, took time.Duration)
}

// Measure tells the meter of a stage that began at start, and has now ended.
func (m *Market) Measure(stage string, items int, start time.Time) {
	if m.Meter != nil {
		m.Meter(stage, items, time.Since(start))
	}
}

// Open reads the journal's first record, waiting for it if need be.
func (s Set) Open(ctx context.Context) (*Market, error) {
	records, err := s.Log.Read(ctx, s.Journal(), 0, 1)
	if err != nil {
		return nil, fmt.Errorf("reading the start of %s: %w", s.Journal().Topic, err)
	}
	genesis, err := protocol.OpenGenesis(records[0].Value)
	if err != nil {
		return nil, fmt.Errorf("%s does not start with a market's settings: %w", s.Journal().Topic, err)
	}
	return &Market{Set: s, Genesis: genesis}, nil
}

// Current returns the settings as the notices leave them, and the number of the
// last notice that it read.
func (m *Market) Current(ctx context.Context) (settings *protocol.Settings, last uint64, err error) {
	settings = &m.Settings
	_, end, err := m.Log.Bounds(ctx, m.Output(protocol.StreamNotices))
	if err != nil {
		return nil, 0, err
	}
	err = m.Before(ctx, protocol.StreamNotices, end, eachNotice(func(notice protocol.Notice) error {
		settings, last = cmp.Or(notice.Settings, settings), notice.Seq
		return nil
	}))
	return settings, last, err
}

// Notices follows the notices after a number. See [Set.Follow].
func (s Set) Notices(ctx context.Context, after uint64, take func(protocol.Notice) error) error {
	return s.Follow(ctx, protocol.StreamNotices, after, eachNotice(take))
}

func eachNotice(take func(protocol.Notice) error) func([]Output) error {
	return func(outputs []Output) error {
		for _, output := range outputs {
			var notice protocol.Notice
			if err := output.Decode(&notice); err != nil {
				return err
			}
			if err := take(notice); err != nil {
				return err
			}
		}
		return nil
	}
}

// Send returns where an encoded event lies, once it is durable.
func (m *Market) Send(ctx context.Context, header *protocol.Header, encoded []byte) (protocol.Position, error) {
	defer m.Measure("submit", 1, time.Now())
	key := header.PartitionKey()
	to := eventlog.Partition{Topic: m.Submissions(), Index: eventlog.PartitionFor(key, m.Settings.Partitions)}
	offset, err := m.Log.Append(ctx, to, eventlog.Record{Key: key, Value: encoded})
	return protocol.Position{Partition: to.Index, Offset: offset}, err
}

// SendDirect writes an event that skips the backlog to the journal. The caller
// has checked that the operator signed it, since the journal is kept for ever.
func (m *Market) SendDirect(ctx context.Context, encoded []byte) (protocol.Position, error) {
	offset, err := m.Log.Append(ctx, m.Journal(), eventlog.Record{Value: encoded})
	return protocol.Position{Partition: protocol.Direct, Offset: offset}, err
}

// An Output is one numbered JSON record of a stream. Its key is the number.
type Output struct {
	Seq  uint64
	JSON []byte
}

// Record returns the output as its topic holds it.
func (o Output) Record() eventlog.Record {
	return eventlog.Record{Key: strconv.AppendUint(nil, o.Seq, 10), Value: o.JSON}
}

// Decode reads the JSON, which a replica wrote, three times as fast as encoding/json would.
func (o Output) Decode(value any) error { return json.Unmarshal(o.JSON, value) }

// seqOf returns 0 for a record that no replica wrote.
func seqOf(record eventlog.Record) uint64 {
	seq, _ := strconv.ParseUint(string(record.Key), 10, 63)
	return seq
}

// Last returns a number up to which a stream is known to be published.
func (s Set) Last(ctx context.Context, stream protocol.Stream) (uint64, error) {
	first, end, err := s.Log.Bounds(ctx, s.Output(stream))
	if err != nil || first == end {
		return 0, err
	}
	records, err := s.Log.Read(ctx, s.Output(stream), end-1, 1)
	if err != nil {
		return 0, err
	}
	return seqOf(records[0]), nil
}

// Follow passes take each output after a number, once and in order, until ctx
// ends or take fails.
func (s Set) Follow(ctx context.Context, stream protocol.Stream, after uint64, take func([]Output) error) error {
	// Repeats only push outputs later, so number n is never before offset n-1.
	_, end, err := s.Log.Bounds(ctx, s.Output(stream))
	if err != nil {
		return err
	}
	return s.read(ctx, stream, after, min(int64(after), end), math.MaxInt64, take)
}

// Before is [Set.Follow] from the start of a stream's topic until an offset.
func (s Set) Before(ctx context.Context, stream protocol.Stream, end int64, take func([]Output) error) error {
	return s.read(ctx, stream, 0, 0, end, take)
}

// read is Follow from one offset until it has reached another.
func (s Set) read(ctx context.Context, stream protocol.Stream, after uint64, offset, end int64, take func([]Output) error) error {
	for offset < end {
		records, err := s.Log.Read(ctx, s.Output(stream), offset, ReadBytes)
		if err != nil {
			return fmt.Errorf("reading %s: %w", s.Output(stream).Topic, err)
		}
		outputs := make([]Output, 0, len(records))
		for _, record := range records {
			if offset = record.Offset + 1; offset > end {
				break
			}
			if seq := seqOf(record); seq == after+1 {
				outputs, after = append(outputs, Output{seq, record.Value}), seq
			} else if seq > after {
				return fmt.Errorf("%s has lost number %d: offset %d holds %d", s.Output(stream).Topic, after+1, record.Offset, seq)
			}
		}
		if len(outputs) > 0 {
			if err := take(outputs); err != nil {
				return err
			}
		}
	}
	return nil
}
