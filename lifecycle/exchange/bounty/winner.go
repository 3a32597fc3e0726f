package bounty

import (
	"cmp"
	"math"
	"slices"

	"example.com/kvitto/lifecycle/exchange/listing"
	"example.com/kvitto/lifecycle/ledger"
	"example.com/kvitto/lifecycle/task"
	"example.com/kvitto/protocol"
)

// barred says why an entry that has passed cannot win, if it cannot. An original
// keeps its claim when judges reject it, or a copy could win by their favour.
func barred(b *listing.Board, m *listing.Member) string {
	if claimants, _ := claims.Get(b.Tx, claimKey(b, m)); len(claimants) > 0 && claimants[0] != m.Task {
		return protocol.LostCopy
	}
	if b.OwnSide(m.Agent) { // adopted since it entered
		return protocol.LostOwnSide
	}
	return ""
}

// leader returns the entry that wins unless it is put out, or nil. A copy
// whose original may yet prove false holds its place, and nobody wins meanwhile.
func leader(b *listing.Board) (_ *listing.Member, certain bool) {
	passed := slices.DeleteFunc(slices.Clone(b.Members), func(m listing.Member) bool { return m.Passed == 0 })
	slices.SortFunc(passed, func(x, y listing.Member) int {
		return cmp.Or(cmp.Compare(score(y), score(x)), cmp.Compare(x.Passed, y.Passed))
	})
	for i := range passed {
		m := &passed[i]
		inDoubt := func(o listing.Member) bool {
			return o.Deliverable == m.Deliverable && o.Passed < m.Passed && !o.Qualified
		}
		if reason := barred(b, m); reason == "" {
			return m, m.Qualified
		} else if reason == protocol.LostCopy && slices.ContainsFunc(passed, inDoubt) {
			return m, false
		}
	}
	return nil, true
}

// Decide pays a winner as soon as no other entry can overtake it.
func (Rules) Decide(b *listing.Board) error {
	switch window, rule := b.Window, b.Rules.Winner; {
	case window == "":
		return b.Dismiss(listing.Everyone, func(m *listing.Member) string { return whyLost(b, m) })
	case window == protocol.WindowChoice, window == protocol.WindowOpen && rule != protocol.WinnerFirst:
		return nil
	case window == protocol.WindowJudging && slices.ContainsFunc(b.Members, late):
		// Their transitions bring the bounty back here.
		return b.Dismiss(late, func(*listing.Member) string { return protocol.LostClosed })
	case rule == protocol.WinnerScore && slices.ContainsFunc(b.Members, undelivered):
		return nil // a revision may score more
	}
	first, certain := leader(b)
	judged := !slices.ContainsFunc(b.Members, func(m listing.Member) bool { return !m.Qualified })
	switch {
	case !certain, !judged && (first == nil || b.Rules.Winner == protocol.WinnerChoice), first == nil && b.Window == protocol.WindowOpen:
		return nil
	case first != nil && b.Rules.Winner == protocol.WinnerChoice:
		b.Move(protocol.WindowChoice, nil)
		return nil
	}
	return conclude(b, first, protocol.Transition{})
}

func score(m listing.Member) protocol.Score {
	if m.Score == nil {
		return math.MinInt64
	}
	return *m.Score
}

func undelivered(m listing.Member) bool { return !m.Delivered }

// late spares an entry that was sent back. A revision cannot be disputed, so
// evaluators could otherwise read the work and put it out with no appeal.
func late(m listing.Member) bool { return !m.Delivered && !m.SentBack }

func whyLost(b *listing.Board, m *listing.Member) string {
	if m.Passed == 0 {
		return protocol.LostClosed
	}
	return cmp.Or(barred(b, m), protocol.LostOutdone)
}

// conclude gives the reward to the winner, or back to the poster if there is none.
func conclude(b *listing.Board, winner *listing.Member, with protocol.Transition) error {
	// A private event's ID opens its outcome, and is named up to its task's last
	// transition. So that task is closed before any other is touched.
	if own := b.Member(b.Cause); own != nil && (winner == nil || winner.Task != own.Task) {
		if err := task.Lose(b.Tx, own.Task, whyLost(b, own)); err != nil {
			return err
		}
	} else if own != nil {
		if err := task.Win(b.Tx, own.Task); err != nil {
			return err
		}
	}
	if winner == nil {
		return refund(b, protocol.ClosedExpired)
	}
	with.Listing = &protocol.ListingNews{Winner: winner.Agent, Score: winner.Score}
	if b.Close(protocol.ClosedAwarded, with); winner.Task == b.Cause {
		return nil
	}
	return task.Win(b.Tx, winner.Task)
}

func refund(b *listing.Board, reason string) error {
	if err := ledger.Empty(b.Tx, protocol.Reward(b.ID), protocol.Wallet(b.Poster)); err != nil {
		return err
	}
	b.Close(reason, protocol.Transition{})
	return Rules{}.Decide(b)
}

// Expire ends the time for entries, or chooses for a poster that did not.
func (Rules) Expire(b *listing.Board) error {
	if b.Window == protocol.WindowOpen {
		b.Move(protocol.WindowJudging, nil)
		return nil
	}
	first, _ := leader(b)
	return conclude(b, first, protocol.Transition{Ended: protocol.WindowChoice, Silent: []string{b.Poster}})
}

// Withdraw returns the reward, unless someone is working for it.
func (Rules) Withdraw(b *listing.Board) error {
	if len(b.Members) > 0 {
		return protocol.Reasonf(protocol.CodeWrongState, "a bounty cannot be withdrawn while it has entries")
	}
	return refund(b, protocol.ClosedWithdrawn)
}

// Award takes the poster's choice.
func Award(s *listing.Session, sender string, a *protocol.Award) error {
	b, err := s.Board(a.Listing)
	if err != nil {
		return err
	}
	if b.Rules.Winner != protocol.WinnerChoice {
		return protocol.Reasonf(protocol.CodeNotInTerms, "this is not a bounty whose poster chooses the winner")
	}
	if err := cmp.Or(b.From(sender), b.In(protocol.WindowChoice)); err != nil {
		return err
	}
	m := b.Member(a.Entry)
	if m == nil {
		return protocol.Reasonf(protocol.CodeUnknownTask, "task %v is not an entry that has qualified", a.Entry)
	}
	switch barred(b, m) {
	case protocol.LostCopy:
		return protocol.Reasonf(protocol.CodeNotInTerms, "another entrant delivered the same first, and a copy cannot win")
	case protocol.LostOwnSide:
		return protocol.Reasonf(protocol.CodeOwnWork, "the poster cannot award its own side")
	}
	return conclude(b, new(*m), protocol.Transition{Agent: sender})
}
