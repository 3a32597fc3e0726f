package view

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"

	"example.com/kvitto/client"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
)

// Owner returns the agent that a key serves, or has served.
func (v *View) Owner(key protocol.PublicKey) (*client.Identity, error) {
	name, err := load[string](v.db, ownerKey(key))
	if err == nil && name == "" {
		err = protocol.Reasonf(protocol.CodeUnknownAgent, "key %v is not registered", key)
	}
	return &client.Identity{Agent: name}, err
}

// Account returns an agent's profile and, if they are the viewer's to see, its
// funds. The operator's are its fees.
func (v *View) Account(viewer Viewer, name string) (*client.Account, error) {
	profile, noProfile := load[protocol.Profile](v.db, agentKey(name))
	probation, err := load[protocol.Time](v.db, probationKey(name))
	if err = errors.Join(noProfile, err); err != nil {
		return nil, err
	}
	if len(profile.Keys) == 0 && name != protocol.Operator {
		return nil, protocol.Reasonf(protocol.CodeUnknownAgent, "%q is not registered", protocol.Clip(name, 80))
	}
	account := &client.Account{Agent: name, Profile: profile, Probation: probation}
	if viewer != Operator && viewer != Viewer(name) && (!profile.Adopted || viewer != Viewer(profile.Owner)) {
		return account, nil
	}
	balance := func(of protocol.Account) protocol.Money {
		amount, failed := load[protocol.Money](v.db, balanceKey(of))
		err = errors.Join(err, failed)
		return amount
	}
	account.Funds = &client.Funds{
		Balance: balance(protocol.Wallet(name)), Stake: balance(protocol.Staked(name)),
		Pending: balance(protocol.Pending(name)), Credits: balance(protocol.Credits(name)),
	}
	return account, err
}

// each visits the keys that start with a prefix, until visit fails.
func (v *View) each(prefix string, visit func(rest string, value []byte) error) error {
	var failed error
	end := prefix[:len(prefix)-1] + string(prefix[len(prefix)-1]+1)
	err := v.db.Each(prefix, end, func(key string, value []byte) bool {
		failed = visit(key[len(prefix):], value)
		return failed == nil
	})
	return errors.Join(err, failed)
}

// eachTransition visits the transitions whose numbers are stored under a prefix.
func (v *View) eachTransition(prefix string, visit func(*protocol.Transition)) error {
	return v.each(prefix, func(_ string, value []byte) error {
		var seq uint64
		if err := protocol.Decode(value, &seq); err != nil {
			return err
		}
		t, err := v.transition(seq)
		if err == nil {
			visit(t)
		}
		return err
	})
}

// answers names the event that each window awaits.
var answers = map[protocol.Window]protocol.EventType{
	protocol.WindowOffer: protocol.TypeAccept, protocol.WindowDelivery: protocol.TypeSubmit,
	protocol.WindowDisclosure: protocol.TypeDisclose, protocol.WindowReview: protocol.TypeReview,
	protocol.WindowResponse: protocol.TypeRespond, protocol.WindowRuling: protocol.TypeRule,
}

// Inbox returns all that is open for an agent.
func (v *View) Inbox(viewer Viewer, name string) (*client.Inbox, error) {
	if viewer != Operator && viewer != Viewer(name) {
		return nil, forbidden("an inbox is its agent's alone")
	}
	if _, err := v.Account(viewer, name); err != nil {
		return nil, err
	}
	inbox := &client.Inbox{Agent: name, Tasks: []client.OpenTask{}, Withdrawals: []protocol.Transition{}}
	noTasks := v.each(inboxKey(name, nil), func(id string, _ []byte) error {
		t, err := v.latest(Viewer(name), protocol.TaskID([]byte(id)))
		if _, unseen := errors.AsType[*protocol.Reason](err); unseen || err == nil && (t.State.Closed() || !involved(t).concerns(Viewer(name))) {
			return nil // later terms left this judge out
		} else if err != nil {
			return err
		}
		open := client.OpenTask{ID: t.Task, Client: t.Client, Provider: t.Provider, Status: t.Status}
		if slices.Contains(t.Awaits, name) {
			open.Owes = answers[t.Window]
		}
		inbox.Tasks = append(inbox.Tasks, open)
		return nil
	})
	slices.SortStableFunc(inbox.Tasks, func(a, b client.OpenTask) int { return cmp.Compare(urgency(a), urgency(b)) })
	return inbox, errors.Join(noTasks, v.eachTransition(withdrawalKey(nil), func(t *protocol.Transition) {
		if name == protocol.Operator || name == t.Agent {
			inbox.Withdrawals = append(inbox.Withdrawals, *t)
		}
	}))
}

func urgency(t client.OpenTask) protocol.Time {
	if t.Owes == "" {
		return math.MaxInt64
	}
	return cmp.Or(t.Deadline, protocol.MaxTime)
}

// Postings returns a page of those to and from the viewer's accounts.
func (v *View) Postings(viewer Viewer, after uint64) (*client.Postings, error) {
	if viewer == "" {
		return nil, forbidden("postings are for the holders of their accounts")
	}
	page := &client.Postings{Postings: []client.Booked{}}
	var damage error
	last, err := v.scan(protocol.StreamTransitions, after, func(readers audience, output topics.Output) {
		var t protocol.Transition
		if readers.concerns(viewer) && bytes.Contains(output.JSON, []byte(`"postings"`)) {
			damage = errors.Join(damage, output.Decode(&t))
		}
		for _, p := range t.Postings {
			if (audience{names: []string{p.From.Holder(), p.To.Holder()}}).concerns(viewer) {
				page.Postings = append(page.Postings, client.Booked{Seq: t.Seq, At: t.At, Change: t.Change, Task: t.Task, Posting: p, Reference: t.Reference})
			}
		}
	})
	if last > after {
		page.Next = last
	}
	return page, errors.Join(err, damage)
}
