package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"

	"example.com/kvitto/lifecycle"
	"example.com/kvitto/lifecycle/ledger"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
)

// Books are a replica's state in brief.
type Books struct {
	// Journal is how many records have been applied.
	Journal  int64                               `json:"journal"`
	Hash     protocol.Digest                     `json:"state_hash"`
	Balances map[protocol.Account]protocol.Money `json:"-"`
}

// Books reads every balance.
func (r *Replica) Books() (books Books, _ error) {
	err := r.Inspect(func(m *lifecycle.Machine, tx *state.Tx) { books = Books{m.Journal, m.Hash, ledger.Balances(tx)} })
	return books, err
}

// An Audit is what replaying a journal from nothing came to.
type Audit struct {
	Books
	// Compared counts the published outputs that were compared, byte for byte.
	Compared uint64 `json:"outputs_compared"`
	// Held is what all accounts hold, and Owed what came in and has not been paid out.
	Held protocol.Money `json:"held"`
	Owed protocol.Money `json:"owed"`
	// Faults are the ways in which the market's records differ from the replay.
	Faults []string `json:"faults"`
}

// Replay applies the whole journal to a new state in the scratch folder. It
// compares that with what was published, and with stored books unless they are nil.
func Replay(ctx context.Context, market *topics.Market, scratch string, stored *Books, progress func(done, total int64)) (_ *Audit, err error) {
	// The outputs are measured first, so that the journal holds the causes of them all.
	published := map[protocol.Stream]nextOutput{}
	for _, stream := range protocol.Streams {
		_, end, err := market.Log.Bounds(ctx, market.Output(stream))
		if err != nil {
			return nil, err
		}
		next, stop := iter.Pull2(outputsBefore(ctx, market, stream, end))
		defer stop()
		published[stream] = next
	}
	_, end, err := market.Log.Bounds(ctx, market.Journal())
	if err != nil {
		return nil, err
	}
	r, err := Open(market, scratch, nil)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	audit := &Audit{Faults: []string{}}
	catchUp := func(to int64) error {
		return r.catchUp(ctx, to, func(s *step) error {
			progress(r.machine.Journal, end)
			return audit.compareStep(s, published)
		})
	}
	if stored != nil && stored.Journal > end {
		audit.faultf("the stored state has applied %d records, and the journal has only %d", stored.Journal, end)
	} else if stored != nil {
		if err := catchUp(stored.Journal); err != nil {
			return nil, err
		}
		if audit.Books, err = r.Books(); audit.Hash != stored.Hash {
			audit.faultf("after %d records the stored state hash is %v, and the replay's is %v", stored.Journal, stored.Hash, audit.Hash)
		}
		audit.compareBalances(stored.Balances)
	}
	if err := errors.Join(err, catchUp(end)); err != nil {
		return nil, err
	}
	for _, stream := range protocol.Streams {
		for more := true; more; { // the journal gives none of what is left
			if more, err = audit.compare(stream, published[stream], nil); err != nil {
				return nil, err
			}
		}
	}
	audit.Books, err = r.Books()
	audit.sum()
	return audit, err
}

func (a *Audit) faultf(format string, args ...any) {
	if len(a.Faults) < protocol.MaxReasons {
		a.Faults = append(a.Faults, fmt.Sprintf(format, args...))
	}
}

func (a *Audit) compareBalances(stored map[protocol.Account]protocol.Money) {
	accounts := maps.Clone(stored)
	maps.Copy(accounts, a.Balances)
	for account := range accounts {
		if stored[account] != a.Balances[account] {
			a.faultf("%s holds %v in the stored state, and %v in the replay", account, stored[account], a.Balances[account])
		}
	}
}

func (a *Audit) sum() {
	for account, balance := range a.Balances {
		if account.IsSource() {
			a.Owed -= balance
		} else if a.Held += balance; balance < 0 {
			a.faultf("%s holds %v", account, balance)
		}
	}
	if a.Held != a.Owed {
		a.faultf("the accounts hold %v, and %v is owed", a.Held, a.Owed)
	}
}

func (r *Replica) catchUp(ctx context.Context, end int64, check func(*step) error) error {
	for r.machine.Journal < end {
		records, err := r.decode(ctx, r.machine.Journal)
		if err != nil {
			return err
		}
		s, err := r.step(records[:min(int64(len(records)), end-r.machine.Journal)])
		if err != nil {
			return err
		}
		if err := errors.Join(check(s), s.writes.Commit()); err != nil {
			return err
		}
		r.recycle(s)
	}
	return nil
}

type nextOutput = func() (topics.Output, error, bool)

// outputsBefore goes by offset, since a topic may end in a repeat of an early number.
func outputsBefore(ctx context.Context, market *topics.Market, stream protocol.Stream, end int64) iter.Seq2[topics.Output, error] {
	return func(yield func(topics.Output, error) bool) {
		done := errors.New("read")
		err := market.Before(ctx, stream, end, func(outputs []topics.Output) error {
			for _, output := range outputs {
				if !yield(output, nil) {
					return done
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, done) {
			yield(topics.Output{}, err)
		}
	}
}

func (a *Audit) compareStep(s *step, published map[protocol.Stream]nextOutput) error {
	for _, stream := range protocol.Streams {
		outputs, err := s.encode(stream, 0)
		for i := 0; i < len(outputs) && err == nil; i++ {
			_, err = a.compare(stream, published[stream], outputs[i].JSON)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// compare holds the next published output, if there is one, to what the journal gives.
func (a *Audit) compare(stream protocol.Stream, next nextOutput, want []byte) (found bool, _ error) {
	output, err, found := next()
	if !found || err != nil {
		return false, err
	}
	if a.Compared++; !bytes.Equal(output.JSON, want) {
		a.faultf("number %d of the published %s is not what the journal gives", output.Seq, stream)
	}
	return true, nil
}
