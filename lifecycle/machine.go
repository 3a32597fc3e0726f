// Package lifecycle is a market's deterministic state machine. It has no clock,
// I/O, randomness or floating point: the same journal gives the same state and
// the same outputs on any machine.
package lifecycle

import (
	"fmt"
	"slices"

	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/lifecycle/task"
	"example.com/kvitto/protocol"
)

// Progress is how far a machine has come.
type Progress struct {
	Market   protocol.MarketID
	Settings protocol.Settings
	// Journal is the offset of the next record, and Next that of each
	// partition's next entry.
	Journal int64
	Next    []int64
	// Ticks holds the latest tick to come through each partition.
	Ticks   []protocol.Tick
	Cursors task.Cursors
	// Rotated is the last transition that left a key to retire at the next tick.
	Rotated uint64
	// The last number used in each stream.
	Verdicts, Transitions, Refusals, Notices uint64
	// Hash chains the writes of every entry so far.
	Hash protocol.Digest
}

var progress = state.Table[Progress]{Prefix: state.Progress}

// Outputs are what journal records add to the market's streams.
type Outputs struct {
	Verdicts    []protocol.AdmittedVerdict
	Transitions []protocol.Transition
	Refusals    []protocol.Refusal
	Notices     []protocol.Notice
	// Ignored says why records had no effect, for the operator's log.
	Ignored []error
}

// A Machine applies a journal to a store.
type Machine struct {
	Progress
	// Observe, if set, is called after each entry, for simulations to check invariants.
	Observe func(transitions []protocol.Transition)

	store   state.Store
	tx      state.Tx
	economy protocol.Economy
}

// Open continues from whatever the store holds.
func Open(store state.Store) (*Machine, error) {
	m := &Machine{store: store}
	m.Progress, _ = progress.Get(m.View(), "")
	m.adopt(m.Settings)
	return m, m.tx.Err()
}

// View returns a transaction for reading the state. It is valid until the
// machine is next used.
func (m *Machine) View() *state.Tx {
	m.tx.Begin(m.store, m.Transitions)
	m.tx.Settings, m.tx.Economy, m.tx.Clock = &m.Settings, &m.economy, m.Clock()
	return &m.tx
}

func (m *Machine) adopt(settings protocol.Settings) {
	m.Settings, m.economy = settings, settings.Economy.OrDefault()
}

// AwaitsTick returns the oldest transition that only a tick can follow up, or 0.
func (m *Machine) AwaitsTick(tx *state.Tx) uint64 {
	first := task.FirstUnstarted(tx, m.Cursors)
	if m.Rotated > m.Clock().Published && (first == 0 || m.Rotated < first) {
		return m.Rotated
	}
	return first
}

// Clock returns the market's time: what has come through every partition.
func (p *Progress) Clock() (clock protocol.Tick) {
	for i, tick := range p.Ticks {
		if i == 0 {
			clock = tick
		}
		clock = protocol.Tick{Now: min(clock.Now, tick.Now), Published: min(clock.Published, tick.Published), Due: min(clock.Due, tick.Due)}
	}
	return clock
}

// Apply applies the next journal record and adds its results to out. The caller
// makes the outputs durable no later than the store's writes. After an error it
// must keep neither, and open a new machine.
func (m *Machine) Apply(r *Record, out *Outputs) error {
	if r.Offset != m.Journal {
		return fmt.Errorf("journal offset %d is missing: the next record is at %d", m.Journal, r.Offset)
	}
	var err error
	switch {
	case r.Offset == 0:
		err = m.begin(r)
	case r.damage != nil:
		out.Ignored = append(out.Ignored, fmt.Errorf("journal record %d: %w", r.Offset, r.damage))
	case r.batch == nil:
		err = m.applyEntry(r, 0, out)
	default:
		err = m.applyBatch(r, out)
	}
	if err != nil {
		return err
	}
	m.Journal++
	progress.Put(m.View(), "", m.Progress)
	_, err = m.tx.Commit(m.Hash, protocol.Position{})
	return err
}

func (m *Machine) begin(r *Record) error {
	if r.damage != nil {
		return fmt.Errorf("the journal does not start with a market's settings: %w", r.damage)
	}
	m.Market = r.genesis.Market
	m.adopt(r.genesis.Settings)
	m.Next, m.Ticks = make([]int64, m.Settings.Partitions), make([]protocol.Tick, m.Settings.Partitions)
	m.Hash = protocol.Hash(m.Market[:])
	return nil
}

func (m *Machine) applyBatch(r *Record, out *Outputs) error {
	head := r.batch.BatchHead
	ignore := func(why string) {
		out.Ignored = append(out.Ignored, fmt.Errorf("journal record %d, from %v: %s", r.Offset, head.Validator, why))
	}
	if head.Market != m.Market || head.Partition < 0 || head.Partition >= len(m.Next) {
		ignore("it is for another market or partition")
		return nil
	}
	next := &m.Next[head.Partition]
	if trusted := slices.Contains(m.Settings.Validators, head.Validator); !trusted || head.From > *next {
		if trusted {
			ignore(fmt.Sprintf("it starts at offset %d of partition %d, and %d is next", head.From, head.Partition, *next))
		} else {
			ignore("the key is not a validator's")
		}
		m.notify(out, protocol.Notice{Resume: &protocol.Position{Partition: head.Partition, Offset: *next}})
		return nil
	}
	for i := range r.entries {
		if r.entries[i].Offset >= *next {
			if err := m.applyEntry(r, i, out); err != nil {
				return err
			}
		}
	}
	*next = max(*next, head.To)
	return nil
}

func (m *Machine) notify(out *Outputs, notice protocol.Notice) {
	m.Notices++
	notice.Seq = m.Notices
	out.Notices = append(out.Notices, notice)
}
