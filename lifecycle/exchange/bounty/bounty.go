// Package bounty holds one reward for the best of many tasks.
//
// Each entrant has a private task of its own, so its evidence fits no other. The
// task is judged as usual, and the bounty only decides whose escrow the reward fills.
package bounty

import (
	"slices"

	"example.com/kvitto/lifecycle/exchange/listing"
	"example.com/kvitto/lifecycle/ledger"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/lifecycle/task"
	"example.com/kvitto/protocol"
)

var (
	// entered holds, by bounty and owner, who has had an entry.
	entered = state.Table[bool]{Prefix: state.Entrants}
	// claims hold, by bounty and deliverable, the entries that passed with it, in order.
	claims = state.Table[[]protocol.TaskID]{Prefix: state.Claims}
)

// Rules are a bounty's.
type Rules struct{}

// Open escrows the reward.
func (Rules) Open(b *listing.Board, l *protocol.Listing) error {
	if len(l.Terms.Arbiters) == 0 && slices.ContainsFunc(l.Terms.Review.Evaluators, b.OwnSide) {
		return protocol.Reasonf(protocol.CodeOwnWork, "the poster's side could reject every entry and keep the work: name arbiters, or other evaluators").At("terms.review.evaluators")
	}
	return ledger.Move(b.Tx, protocol.Wallet(b.Poster), protocol.Reward(b.ID), l.Terms.Price)
}

// Hear keeps each entry's standing.
func (Rules) Hear(b *listing.Board, t *protocol.Transition) error {
	m := b.Member(t.Task)
	switch t.Change {
	case protocol.ChangeOffered:
		return enter(b, t)
	case protocol.ChangeAmendmentProposed:
		return protocol.Reasonf(protocol.CodeNotInTerms, "all entries have the same terms, so none can be amended")
	case protocol.ChangeDelivered:
		if m.Delivered = true; b.Rules.Terms.Deliverable.Required {
			m.Deliverable = t.Deliverable
		}
	case protocol.ChangeVerified:
		if t.Result == protocol.Pass {
			pass(b, m, t)
		}
	case protocol.ChangeRevisionOpened:
		*m = listing.Member{Task: m.Task, Agent: m.Agent, SentBack: m.SentBack || m.Passed != 0}
	case protocol.ChangeSlashed:
		// A false receipt must not keep honest entrants from the same answer.
		if key := claimKey(b, m); m.Passed != 0 && !m.Deliverable.IsZero() {
			claimants, _ := claims.Get(b.Tx, key)
			claims.Put(b.Tx, key, slices.DeleteFunc(claimants, func(id protocol.TaskID) bool { return id == m.Task }))
		}
	case protocol.ChangeQualified:
		// Arbiters can overturn a failed verdict. Such an entry has no score, and ranks last.
		if m.Qualified = true; m.Passed == 0 {
			m.Passed = t.Seq
			claim(b, m)
		}
	case protocol.ChangeSettled:
		b.Drop(t.Task)
	}
	return nil
}

func enter(b *listing.Board, t *protocol.Transition) error {
	if err := b.Admit(t); err != nil {
		return err
	}
	owner := b.OwnerOf(t.Agent)
	key := string(b.ID[:]) + owner
	if entered.Has(b.Tx, key) {
		return protocol.Reasonf(protocol.CodeLimit, "%s's side has already entered this bounty", owner)
	}
	entered.Put(b.Tx, key, true)
	if err := b.Seat(listing.Member{Task: t.Task, Agent: t.Agent}); err != nil {
		return err
	}
	return task.AcceptFor(b.Tx, t.Task, b.Poster)
}

func pass(b *listing.Board, m *listing.Member, t *protocol.Transition) {
	m.Passed, m.Score, t.Listing.Score = t.Seq, b.Verdict.Score, b.Verdict.Score
	claim(b, m)
}

func claimKey(b *listing.Board, m *listing.Member) string {
	return string(b.ID[:]) + string(m.Deliverable[:])
}

func claim(b *listing.Board, m *listing.Member) {
	if m.Deliverable.IsZero() {
		return
	}
	if claimants, _ := claims.Get(b.Tx, claimKey(b, m)); !slices.Contains(claimants, m.Task) {
		claims.Put(b.Tx, claimKey(b, m), append(claimants, m.Task))
	}
}
