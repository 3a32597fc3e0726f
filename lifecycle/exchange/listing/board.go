// Package listing is what bounties, calls for proposals and services share: a
// posted listing, its window, and the tasks that came from it. Tasks move only
// by their own rules; a listing hears their transitions, and may refuse the
// event behind them.
package listing

import (
	"cmp"
	"slices"

	"example.com/kvitto/lifecycle/identity"
	"example.com/kvitto/lifecycle/ledger"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/lifecycle/task"
	"example.com/kvitto/protocol"
)

var (
	boards = state.Table[*Board]{Prefix: state.Boards}
	// posted is apart from the board, since it is large and only offers need it.
	posted = state.Table[*protocol.Listing]{Prefix: state.Listings}
	// counts are of each poster's open listings.
	counts = state.Table[int]{Prefix: state.OpenListings}
)

const alarmKind = 'b'

// Rules are those of one kind of listing.
type Rules interface {
	// Open is called once, before the listing is announced.
	Open(*Board, *protocol.Listing) error
	// Hear notes a transition of one of the listing's tasks, which may since have
	// moved on. An error refuses the event, so none may follow from time alone.
	Hear(*Board, *protocol.Transition) error
	// Expire follows the end of the listing's window.
	Expire(*Board) error
	// Decide acts on all that has been heard.
	Decide(*Board) error
	// Withdraw closes an open listing at its poster's wish, or refuses to.
	Withdraw(*Board) error
}

// A Board is what the rules remember of a listing.
type Board struct {
	_      struct{} `cbor:",toarray"`
	ID     protocol.ListingID
	Poster string
	// Rules are the listing without its texts, and of its terms only the price, the deliverable and the community.
	Rules protocol.Listing
	// Window is empty once the listing has closed. It has a Deadline once a tick has started it.
	Window   protocol.Window
	Deadline protocol.Time
	Round    int
	// Members are the entries or bids in the running, oldest first.
	Members []Member
	// Hires are open. Parts of a call have been Awarded, for Spent in all.
	Hires   int
	Awarded []string
	Spent   protocol.Money

	Tx *state.Tx `cbor:"-"`
	// Cause is the task of the event that is being applied, and Verdict the one on its evidence.
	Cause   protocol.TaskID   `cbor:"-"`
	Verdict *protocol.Verdict `cbor:"-"`
}

// A Member is an entry or a bid.
type Member struct {
	_     struct{} `cbor:",toarray"`
	Task  protocol.TaskID
	Agent string
	// Passed is the transition in which an entry's present attempt passed.
	Passed               uint64
	Deliverable          protocol.Digest
	Score                *protocol.Score
	Delivered, Qualified bool
	// SentBack means that evaluators have asked for a revision of work that passed.
	SentBack bool
	Bid      protocol.Quote
}

func (b *Board) alarm() state.Alarm { return state.Alarm{Kind: alarmKind, ID: b.ID} }

// open replaces the window, which the next transition must announce.
func (b *Board) open(next protocol.Window) {
	task.MoveAlarm(b.Tx, b.alarm(), b.Deadline, 0)
	if b.Window, b.Deadline = next, 0; next == protocol.WindowOpen || next == protocol.WindowChoice {
		task.RingOncePublished(b.Tx, b.alarm())
	}
}

// In refuses unless one of these windows is open.
func (b *Board) In(windows ...protocol.Window) error {
	switch {
	case slices.Contains(windows, b.Window):
		return nil
	case b.Window == "":
		return protocol.Reasonf(protocol.CodeWrongState, "the %s has closed", b.Rules.Kind)
	}
	return protocol.Reasonf(protocol.CodeWrongState, "the %s is in its %s window", b.Rules.Kind, b.Window)
}

// From refuses all but the poster.
func (b *Board) From(sender string) error { return task.From(sender, b.Poster) }

// Emit publishes a change to the listing. Everyone can read it.
func (b *Board) Emit(change protocol.Change, with protocol.Transition) {
	with.Change, with.Window, with.Deadline = change, b.Window, b.Deadline
	with.Community = b.Rules.Terms.Community
	with.Listing = cmp.Or(with.Listing, new(protocol.ListingNews))
	with.Listing.ID, with.Listing.Kind, with.Listing.Round = b.ID, b.Rules.Kind, b.Round
	b.Tx.Emit(with)
}

// Move opens the listing's next window.
func (b *Board) Move(next protocol.Window, news *protocol.ListingNews) {
	b.open(next)
	b.Emit(protocol.ChangeListingMoved, protocol.Transition{Listing: news})
}

// Close ends the listing for a reason.
func (b *Board) Close(reason string, with protocol.Transition) {
	b.open("")
	b.count(-1)
	if with.Reason = reason; reason == protocol.ClosedWithdrawn {
		with.Agent = b.Poster
	}
	b.Emit(protocol.ChangeListingClosed, with)
}

func (b *Board) count(change int) (open int) {
	open, _ = counts.Get(b.Tx, b.Poster)
	counts.Put(b.Tx, b.Poster, open+change)
	return open + change
}

// Member returns a task's place in the running, or nil.
func (b *Board) Member(id protocol.TaskID) *Member {
	if i := slices.IndexFunc(b.Members, func(m Member) bool { return m.Task == id }); i >= 0 {
		return &b.Members[i]
	}
	return nil
}

// Drop takes a task out of the running.
func (b *Board) Drop(id protocol.TaskID) {
	b.Members = slices.DeleteFunc(b.Members, func(m Member) bool { return m.Task == id })
}

// Everyone is true of any member.
func Everyone(Member) bool { return true }

// Dismiss has some of the members lose. They are dropped when that is heard.
func (b *Board) Dismiss(who func(Member) bool, why func(*Member) string) error {
	for _, m := range b.Members {
		if who(m) {
			if err := task.Lose(b.Tx, m.Task, why(&m)); err != nil {
				return err
			}
		}
	}
	return nil
}

// OwnerOf returns the owner of an agent that is registered.
func (b *Board) OwnerOf(name string) string {
	if agent, err := identity.Find(b.Tx, name); err == nil {
		return agent.Owner()
	}
	return name
}

// OwnSide reports whether an agent has the poster's owner.
func (b *Board) OwnSide(agent string) bool { return b.OwnerOf(agent) == b.OwnerOf(b.Poster) }

// Admit refuses an offer unless the listing is open and gives its terms, and it comes from a stranger to the poster.
func (b *Board) Admit(t *protocol.Transition) error {
	l, _ := posted.Get(b.Tx, string(b.ID[:]))
	switch {
	case l == nil || !l.Gives(t.Terms):
		return protocol.Reasonf(protocol.CodeWrongTerms, "these are not terms that %s %v gives", b.Rules.Kind, b.ID)
	case b.OwnSide(t.Agent):
		return protocol.Reasonf(protocol.CodeOwnWork, "%s's own side cannot answer its %s", b.Poster, l.Kind)
	}
	return b.In(protocol.WindowOpen)
}

// Seat puts a task that has been offered in the running, if there is room and its provider has the stake.
func (b *Board) Seat(m Member) error {
	owner := b.OwnerOf(m.Agent)
	if stake := ledger.Balance(b.Tx, protocol.Staked(owner)); stake < b.Rules.LeastStake {
		return protocol.Reasonf(protocol.CodeStakeTooLow, "the %s asks for a stake of %v, and %s has %v", b.Rules.Kind, b.Rules.LeastStake, owner, stake)
	}
	if places := b.Rules.PlacesOrDefault(); len(b.Members) >= places {
		return protocol.Reasonf(protocol.CodeLimit, "all %d places are taken", places)
	}
	b.Members = append(b.Members, m)
	return nil
}
