package retainer

import (
	"example.com/kvitto/lifecycle/identity"
	"example.com/kvitto/lifecycle/ledger"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/lifecycle/task"
	"example.com/kvitto/protocol"
)

// unanswered holds the calls whose first offer is still on the table.
var unanswered = state.Table[bool]{Prefix: state.Calls}

func followCall(tx *state.Tx, t *protocol.Transition, terms *protocol.Terms) error {
	key := string(t.Task[:])
	if t.Change == protocol.ChangeOffered {
		unanswered.Put(tx, key, true)
		return call(tx, t.Agent, terms)
	}
	missed, earned := false, protocol.Money(0)
	switch {
	case t.Change == protocol.ChangeSettled:
		earned = task.Received(t, t.Provider) + task.Received(t, protocol.Operator)
	case t.Ended == protocol.WindowDelivery, t.Change == protocol.ChangeSubcontractFailed, t.Change == protocol.ChangeTerminated && t.Agent == t.Provider:
		missed = true
	case (t.Change == protocol.ChangeCountered || t.State != protocol.StateDraft) && unanswered.Has(tx, key):
		unanswered.Delete(tx, key)
		declined := t.Change == protocol.ChangeCancelled && t.Agent == t.Provider
		missed = (declined || t.Ended == protocol.WindowOffer) && couldCommit(tx, terms)
	}
	if !missed && earned == 0 {
		return nil
	}
	switch r := load(tx, terms.Retainer.Under); {
	case r.Tenure != protocol.TenureActive: // the call has outlasted it, and is a task like any other
	case missed:
		r.Missed, r.Misses = r.Missed+1, r.Misses+1
		r.emit(protocol.ChangeRetainerMissed, "", "")
	default:
		r.earn(earned)
	}
	return nil
}

// couldCommit reports whether the client is fit to be taken up on its call.
func couldCommit(tx *state.Tx, terms *protocol.Terms) bool {
	client, err := identity.Find(tx, terms.Client)
	return err == nil && client.Active() == nil && ledger.Balance(tx, protocol.Wallet(terms.Client)) >= terms.Value() && hosted(tx, terms)
}

// hosted reports whether the call's community still takes its people. If not, the provider cannot even counter.
func hosted(tx *state.Tx, terms *protocol.Terms) bool {
	if terms.Community == "" {
		return true
	}
	community, err := identity.FindCommunity(tx, terms.Community, terms.Provider)
	return err == nil && community.Hosts(tx, terms) == nil
}

// call takes one of the period's calls, for an offer that the provider has promised to answer.
func call(tx *state.Tx, sender string, terms *protocol.Terms) error {
	r, err := running(tx, terms.Retainer.Under, sender)
	if err != nil {
		return err
	}
	refuse := func(field, format string, args ...any) error {
		return protocol.Reasonf(protocol.CodeNotInTerms, format, args...).At("%s", field)
	}
	switch err := task.From(sender, r.Client); {
	case err != nil:
		return err
	case terms.Client != r.Client || terms.Provider != r.Provider:
		return refuse("provider", "a call is from %s to %s", r.Client, r.Provider)
	case terms.Private != r.Private:
		return refuse("private", "a call is private if its retainer is, and only then")
	case !r.Terms.Covers(terms.CategoryOrDefault()):
		return refuse("category", "the retainer does not cover %s", terms.CategoryOrDefault())
	case terms.Price < r.Terms.LeastPrice:
		return refuse("price", "a call pays at least %v", r.Terms.LeastPrice)
	case terms.Windows.Length(protocol.WindowOffer) < r.Terms.Response:
		return refuse("windows.offer", "the provider has %v to respond", r.Terms.Response)
	case r.Calls == r.Terms.Capacity:
		return protocol.Reasonf(protocol.CodeNoCapacity, "all %d calls of period %d have been made", r.Calls, r.Period)
	}
	r.Calls++
	r.emit(protocol.ChangeRetainerCalled, sender, "")
	return nil
}
