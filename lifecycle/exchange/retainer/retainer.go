// Package retainer keeps a provider on call for a client.
//
// A task starts a retainer: its commitment locks the floors of all periods, and
// its settlement begins the first. Each call is a task like any other. The end
// of a period makes up what its calls paid to the floor, and returns the rest.
package retainer

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"

	"example.com/kvitto/lifecycle/ledger"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/lifecycle/task"
	"example.com/kvitto/protocol"
)

// AlarmKind marks the alarms that [Ring] answers.
const AlarmKind = 'r'

var retainers = state.Table[*retainer]{Prefix: state.Retainers}

type retainer struct {
	_ struct{} `cbor:",toarray"`
	protocol.Retainer
	// Fee is the operator's part of what the provider is paid, fixed at commitment.
	Fee protocol.Rate

	tx *state.Tx
}

func load(tx *state.Tx, id protocol.TaskID) *retainer {
	r, _ := retainers.Get(tx, string(id[:]))
	if r != nil {
		r.tx = tx
	}
	return r
}

// running returns a retainer that is in force. To outsiders, a private one does not exist.
func running(tx *state.Tx, id protocol.TaskID, sender string) (*retainer, error) {
	switch r := load(tx, id); {
	case r == nil || r.Private && sender != r.Client && sender != r.Provider:
		return nil, protocol.Reasonf(protocol.CodeNotFound, "there is no retainer %v", id)
	case r.Tenure != protocol.TenureActive:
		return nil, protocol.Reasonf(protocol.CodeWrongState, "the retainer is not in force: %s", r.Tenure)
	default:
		return r, nil
	}
}

// emit saves the retainer and announces it.
func (r *retainer) emit(change protocol.Change, agent, reason string) {
	retainers.Put(r.tx, string(r.ID[:]), r)
	r.tx.Emit(protocol.Transition{
		Change: change, Agent: agent, Reason: reason, Related: r.ID, Retainer: new(r.Retainer),
		Client: r.Client, Provider: r.Provider, Private: r.Private, Status: protocol.Status{Deadline: r.Ends},
	})
}

func (r *retainer) alarm() state.Alarm { return state.Alarm{Kind: AlarmKind, ID: r.ID} }

// Follow answers a transition of any task. Only an offer or an agreement can be refused.
func Follow(tx *state.Tx, t *protocol.Transition, terms *protocol.Terms) error {
	starts := terms.Retainer != nil && !terms.Retainer.IsCall()
	switch {
	case starts && (t.Change == protocol.ChangeCommitted || t.Change == protocol.ChangeAmended):
		return agree(tx, t.Task, terms)
	case starts && t.Change == protocol.ChangeSettled:
		return load(tx, t.Task).start(task.Fulfilled(t))
	case t.Change == protocol.ChangeCommitted || t.Change == protocol.ChangeAmended:
		if err := mayWork(tx, terms); err != nil {
			return err
		}
	}
	if terms.Retainer.IsCall() {
		return followCall(tx, t, terms)
	}
	return nil
}

// agree locks the floors, so that they are there whatever becomes of the client's wallet.
func agree(tx *state.Tx, id protocol.TaskID, terms *protocol.Terms) error {
	r := cmp.Or(load(tx, id), &retainer{Fee: tx.Economy.Fee, tx: tx})
	r.Retainer = protocol.Retainer{
		ID: id, Client: terms.Client, Provider: terms.Provider, Private: terms.Private,
		Terms: *terms.Retainer, Tenure: protocol.TenurePending, Last: terms.Retainer.Periods,
	}
	from, to := protocol.Wallet(r.Client), protocol.Floors(id)
	missing := r.Terms.Value() - ledger.Balance(tx, to)
	if missing < 0 {
		from, to, missing = to, from, -missing
	}
	if err := cmp.Or(r.engage(), ledger.Move(tx, from, to, missing)); err != nil {
		return err
	}
	r.emit(protocol.ChangeRetainerFunded, "", "")
	return nil
}

func (r *retainer) start(fulfilled bool) error {
	if !fulfilled {
		return r.end(protocol.TenureVoid)
	}
	r.Tenure, r.Period = protocol.TenureActive, 1
	task.RingOncePublished(r.tx, r.alarm())
	r.emit(protocol.ChangeRetainerStarted, "", "")
	return nil
}

// Ring dates a retainer's first period, or ends its present one. The next runs
// from this tick, so that nobody pays for an outage in which no call could be made.
func Ring(tx *state.Tx, id protocol.TaskID) error {
	r := load(tx, id)
	if r.Ends != 0 {
		if err := r.pay(); err != nil {
			return err
		}
		switch {
		case r.Period == r.Last && r.Leaver != "":
			return r.end(protocol.TenureExited)
		case r.Period == r.Last:
			return r.end(protocol.TenureExpired)
		}
		r.Period, r.Calls, r.Missed, r.Earned = r.Period+1, 0, 0, 0
	}
	r.Ends = tx.Clock.Now.Add(r.Terms.Period)
	task.MoveAlarm(tx, r.alarm(), 0, r.Ends)
	r.emit(protocol.ChangeRetainerDated, "", "")
	return nil
}

// guaranteed returns the period's floor, less one call's part of it for each miss, rounded down.
func (r *retainer) guaranteed() protocol.Money {
	high, low := bits.Mul64(uint64(r.Terms.Floor), uint64(max(r.Terms.Capacity-r.Missed, 0)))
	floor, _ := bits.Div64(high, low, uint64(r.Terms.Capacity))
	return protocol.Money(floor)
}

// pay shares out one period's floor.
func (r *retainer) pay() error {
	floors, owed := protocol.Floors(r.ID), max(r.guaranteed()-r.Earned, 0)
	_, err := ledger.Pay(r.tx, floors, r.Provider, owed, r.Fee)
	if err := cmp.Or(err, ledger.Move(r.tx, floors, protocol.Wallet(r.Client), r.Terms.Floor-owed)); err != nil {
		return err
	}
	r.emit(protocol.ChangeRetainerPaid, "", strconv.Itoa(r.Period))
	return nil
}

func (r *retainer) earn(amount protocol.Money) {
	r.Earned += min(amount, math.MaxInt64-r.Earned)
	r.emit(protocol.ChangeRetainerEarned, "", "")
}

// end returns the floors of the periods that never came.
func (r *retainer) end(how protocol.Tenure) error {
	if err := ledger.Empty(r.tx, protocol.Floors(r.ID), protocol.Wallet(r.Client)); err != nil {
		return err
	}
	r.Tenure = how
	r.release()
	r.emit(protocol.ChangeRetainerEnded, "", string(how))
	return nil
}

// Exit admits a party's notice, or returns why it is refused.
func Exit(tx *state.Tx, sender string, id protocol.TaskID) error {
	r, err := running(tx, id, sender)
	if err != nil {
		return err
	}
	if err := task.From(sender, r.Client, r.Provider); err != nil {
		return err
	}
	if r.Terms.Exit == nil {
		return protocol.Reasonf(protocol.CodeNotInTerms, "the retainer has no exit rule, and runs its %d periods", r.Last)
	}
	rule := *r.Terms.Exit
	if sender == r.Client && rule.Misses > 0 && r.Misses >= rule.Misses {
		rule = protocol.ExitRule{}
	}
	if r.Period+rule.Notice >= r.Last {
		return protocol.Reasonf(protocol.CodeWrongState, "the retainer ends with period %d, and notice would end it no sooner", r.Last)
	}
	if sender == r.Client {
		_, err = ledger.Pay(tx, protocol.Wallet(sender), r.Provider, rule.Fee, r.Fee)
	} else {
		err = ledger.Move(tx, protocol.Wallet(sender), protocol.Wallet(r.Client), rule.Fee)
	}
	if err != nil {
		return err
	}
	r.Last, r.Leaver = r.Period+rule.Notice, sender
	r.emit(protocol.ChangeRetainerNotice, sender, strconv.Itoa(r.Last))
	return nil
}
