package view

import (
	"errors"
	"slices"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/kv"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
)

// Keys. Numbers in them sort in order, and names hold no slash.
func outputKey(stream protocol.Stream, seq uint64) string {
	return "o" + string(stream[0]) + state.Number(seq)
}
func lastKey(stream protocol.Stream) string      { return "l" + string(stream) }
func taskKey(id protocol.TaskID) string          { return "t" + string(id[:]) }
func eventKey(id protocol.Digest) string         { return "e" + string(id[:]) }
func outcomeKey(seq uint64) string               { return "r" + state.Number(seq) }
func agentKey(name string) string                { return "a" + name }
func probationKey(name string) string            { return "n" + name }
func ownerKey(key protocol.PublicKey) string     { return "k" + string(key[:]) }
func grantKey(key protocol.PublicKey) string     { return "g" + string(key[:]) }
func balanceKey(account protocol.Account) string { return "b" + string(account) }
func configuredKey(seq uint64) string            { return "c" + state.Number(seq) }
func inboxKey(agent string, task []byte) string  { return "i" + agent + "/" + string(task) }
func withdrawalKey(id []byte) string             { return "w" + string(id) }
func hashKey(index int64) string                 { return "h" + state.Number(index) }
func refusalKey(at protocol.Position) string {
	return "p" + state.Number(int64(at.Partition)) + state.Number(at.Offset)
}

const (
	settingsKey = "s"
	treeSizeKey = "z"
	lastSeq     = 1 << 63
)

// An update is the indexing of one run of outputs.
type update struct {
	*kv.Writer
	// wake lists the keys that someone may be waiting on.
	wake   []string
	closed []protocol.Transition
	tally  client.Tally
}

func (u *update) put(key string, value any) { u.Set(key, protocol.Encode(value)) }

func (u *update) announce(key string, seq uint64) {
	u.put(key, seq)
	u.wake = append(u.wake, key)
}

func (u *update) index(stream protocol.Stream, output topics.Output) (err error) {
	var readers audience
	switch stream {
	case protocol.StreamTransitions:
		var t protocol.Transition
		if err = output.Decode(&t); err == nil {
			readers, err = audienceOf(&t), u.transition(&t)
		}
	case protocol.StreamRefusals:
		var r protocol.Refusal
		err = output.Decode(&r)
		u.announce(refusalKey(r.Source), r.Seq)
		readers.names = []string{r.Sender}
		count(&u.tally.Refusals, r.Reason.Code, 1)
	default:
		var v struct {
			Client, Provider string
			Judges           []string
			Private          bool
			protocol.Venue
			Verdict protocol.Result
			Reasons []protocol.Reason
		}
		err = output.Decode(&v)
		u.tallyVerdict(v.Verdict, v.Reasons)
		readers = partiesOf(v.Private, v.Client, v.Provider, v.Judges).in(v.Venue)
		u.wake = append(u.wake, outputKey(stream, output.Seq))
	}
	u.Set(outputKey(stream, output.Seq), readers.label(output.JSON))
	return err
}

func (u *update) transition(t *protocol.Transition) error {
	if u.tallyTransition(t); !t.Task.IsZero() {
		u.task(t)
	}
	if t.Community != "" || t.Social != nil {
		if err := u.social(t); err != nil {
			return err
		}
	}
	if t.Listing != nil {
		if err := u.listing(t); err != nil {
			return err
		}
	}
	if t.Last {
		u.announce(eventKey(t.Event), t.Seq)
	}
	if t.Licence != nil || t.Retainer != nil {
		if err := u.register(t); err != nil {
			return err
		}
	}
	if t.Outcome != nil {
		u.closed = append(u.closed, protocol.Transition{Seq: t.Seq, At: t.At, Task: t.Task, Private: t.Private, Client: t.Client, Provider: t.Provider, Outcome: t.Outcome})
	}
	if t.Profile != nil {
		u.put(agentKey(t.Agent), t.Profile)
	}
	switch t.Change {
	case protocol.ChangeRegistered, protocol.ChangeKeyGranted, protocol.ChangeKeyRotated, protocol.ChangeRecovered:
		u.put(ownerKey(t.Key), t.Agent)
		u.put(grantKey(t.Key), t.Seq)
	case protocol.ChangeOffered:
		u.Set(offerKey(t.Seq), []byte{})
	case protocol.ChangeConfigured:
		u.put(settingsKey, t.Settings)
		u.put(configuredKey(t.Seq), t.Seq)
	case protocol.ChangeSlashed:
		u.put(probationKey(t.Agent), t.Probation)
	case protocol.ChangeWithdrawing:
		u.put(withdrawalKey(t.Withdrawal[:]), t.Seq)
	case protocol.ChangeWithdrawn, protocol.ChangeWithdrawFailed:
		u.Set(withdrawalKey(t.Withdrawal[:]), nil)
	}
	for _, posting := range t.Postings {
		if err := errors.Join(u.credit(posting.From, -posting.Amount), u.credit(posting.To, posting.Amount)); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) task(t *protocol.Transition) {
	u.announce(taskKey(t.Task), t.Seq)
	var open []byte
	if !t.State.Closed() {
		if open = []byte{}; t.Terms == nil && t.Change != protocol.ChangeAmended {
			return // only other terms bring in other people
		}
	}
	for _, agent := range slices.Concat([]string{t.Client, t.Provider}, t.Judges) {
		u.Set(inboxKey(agent, t.Task[:]), open)
	}
}

func (u *update) credit(account protocol.Account, amount protocol.Money) error {
	if account.OfTask() {
		return nil // a task's own transitions tell what it holds
	}
	balance, err := load[protocol.Money](u, balanceKey(account))
	u.put(balanceKey(account), balance+amount)
	return err
}
