package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"example.com/kvitto/client"
	"example.com/kvitto/protocol"
)

// listings are what a crowd knows of bounties, calls and services.
type listings struct {
	boards []*board
	// read is how much of the story has been taken in.
	read int
}

// A board is one listing, as its transitions tell it.
type board struct {
	*protocol.Listing
	id      protocol.ListingID
	window  protocol.Window
	tasks   []*dealing
	winners int
	// firsts are the entries that passed with each deliverable, in order, less those proved false.
	firsts map[protocol.Digest][]protocol.TaskID
	rated  []protocol.TaskID
}

func (d *dealing) cameFrom(t *protocol.Transition) bool {
	return t.Change == protocol.ChangeListed && d.Terms.Origin != nil && d.Terms.Origin.Listing == t.Listing.ID
}

// delivered returns the task's last deliverable up to a transition.
func (d *dealing) delivered(by uint64) (digest protocol.Digest) {
	for _, t := range d.Transitions {
		if t.Change == protocol.ChangeDelivered && t.Seq <= by {
			digest = t.Deliverable
		}
	}
	return digest
}

// readListings checks the listings' invariants in what has been published since it last did.
func (c *crowd) readListings() {
	for ; c.read < len(c.story); c.read++ {
		t := &c.story[c.read]
		if t.Listing == nil {
			continue
		}
		if t.Listing.Posted != nil {
			c.boards = append(c.boards, &board{Listing: t.Listing.Posted, id: t.Listing.ID, firsts: map[protocol.Digest][]protocol.TaskID{}})
		}
		b := c.boards[slices.IndexFunc(c.boards, func(b *board) bool { return b.id == t.Listing.ID })]
		if fault := c.takeListed(b, t); fault != "" {
			c.check(fmt.Errorf("%s, in transition %d: %q", fault, t.Seq, t.Lines()))
		}
	}
}

func (c *crowd) takeListed(b *board, t *protocol.Transition) (fault string) {
	if t.OfListing() {
		b.window = t.Window
	}
	switch d := c.open[t.Task]; t.Change {
	case protocol.ChangeOffered:
		b.tasks = append(b.tasks, d)
	case protocol.ChangeVerified:
		if digest := d.delivered(t.Seq); t.Result == protocol.Pass && !digest.IsZero() {
			b.firsts[digest] = append(b.firsts[digest], d.ID)
		}
	case protocol.ChangeSlashed:
		digest := d.delivered(t.Seq)
		b.firsts[digest] = slices.DeleteFunc(b.firsts[digest], func(id protocol.TaskID) bool { return id == d.ID })
	case protocol.ChangeWon:
		owner := func(agent string) string { return cmp.Or(c.witness.owners[agent], agent) }
		passed := func(t protocol.Transition) bool {
			return t.Change == protocol.ChangeVerified && t.Result == protocol.Pass
		}
		firsts := b.firsts[d.delivered(t.Seq)]
		if b.winners++; b.winners > 1 || owner(t.Provider) == owner(t.Client) {
			return "a bounty was won twice, or by its poster"
		} else if len(firsts) > 0 && firsts[0] != d.ID && slices.ContainsFunc(d.Transitions, passed) {
			return "a copy won"
		}
	case protocol.ChangeHireRated:
		if hire := c.open[t.Related]; hire != nil && (hire.Settlement != protocol.StageSettled || hire.Terms.Client != t.Agent || slices.Contains(b.rated, hire.ID)) {
			return "a review came from no settled hire"
		}
		b.rated = append(b.rated, t.Related)
	}
	return ""
}

// list sometimes posts a listing or acts on one, in turn or not.
func (c *crowd) list(percent int) {
	if c.readListings(); !c.chance(percent) {
		return
	}
	open := slices.DeleteFunc(slices.Clone(c.boards), func(b *board) bool { return b.window == "" && c.chance(98) })
	if len(open) < 2 || c.chance(3) {
		l := c.randomListing()
		c.post(c.sign(l.Poster(), protocol.TaskID{}, &protocol.List{Listing: *l}, nil))
		return
	}
	b, sender := pick(c, open), pick(c, c.agents)
	if len(b.tasks) == 0 || c.chance(35) {
		terms := b.TermsFor(protocol.Answer{
			Agent: sender, Salt: fmt.Sprintf("%016x", c.rng.Uint64()), Price: protocol.Money(c.rng.IntN(12_000_000)), Parts: pick(c, [][]string{nil, {"a"}, {"b"}}),
		})
		c.post(c.sign(sender, terms.TaskID(), &protocol.Offer{Terms: *terms}, nil))
		return
	}
	switch d := pick(c, b.tasks); {
	case c.chance(2):
		c.post(c.sign(pick(c, []string{b.Poster(), sender}), protocol.TaskID{}, &protocol.Delist{Listing: b.id}, nil))
	case d.Window == protocol.WindowDelivery:
		c.post(c.entry(d, pick(c, []string{"a", "a", "b", "cc"}), pick(c, []int{0, 0, 0, 1}), c.chance(30)))
	case d.Window == protocol.WindowAward:
		c.post(c.sign(b.Poster(), protocol.TaskID{}, &protocol.Award{Listing: b.id, Entry: d.ID}, nil))
	case b.Kind == protocol.KindService && c.chance(50):
		c.post(c.sign(d.Terms.Client, protocol.TaskID{}, &protocol.RateHire{Hire: d.ID, Stars: 3}, nil))
	default:
		c.act(d)
	}
}

func (c *crowd) randomListing() *protocol.Listing {
	l := &protocol.Listing{Kind: protocol.KindBounty, Title: "work", Terms: c.randomTerms(), Open: protocol.Duration(20_000 + c.rng.IntN(100_000))}
	t := &l.Terms
	t.Windows.Offer, t.Dependencies, t.Provider, t.Credits = 0, nil, "", false
	switch c.rng.IntN(5) {
	case 0:
		l.Kind, l.Capacity, t.Client, t.Provider = protocol.KindService, c.rng.IntN(4), "", t.Client
	case 1:
		l.Kind, l.Rounds, l.Choice, l.Parts = protocol.KindCall, c.rng.IntN(3), protocol.Minute, []protocol.Part{{Name: "a"}, {Name: "b", Acceptance: "true"}}
	default:
		t.Fallbacks.Fail, t.Fallbacks.Delivery, t.Fallbacks.Review, t.Termination = 0, 0, nil, protocol.Termination{}
		t.Fallbacks.SilentClient, t.Fallbacks.SilentProvider, t.Fallbacks.Ruling = nil, nil, nil
		t.Review.RevisionPrice, t.Deliverable.Inline = 0, true
		if l.Score = pick(c, []string{"", "deliverable.size"}); c.chance(35) {
			l.Winner, l.Choice = protocol.WinnerChoice, 30*protocol.Second
		}
	}
	return l
}

// entry returns the provider's submission of a deliverable.
func (w *world) entry(d *dealing, deliverable string, exit int, forged bool) *protocol.SignedEvent {
	submit(exit, forged, 0)(w, d, d.Terms.Provider)
	body, attachment := (&client.Work{Evidence: w.show(d.receipt, d.Terms.LeastDisclosure()), Deliverable: []byte(deliverable)}).Submit(&d.Terms, d.Attempt)
	return w.sign(d.Terms.Provider, d.ID, body, attachment)
}

func TestACrowdThatLivesOnListings(t *testing.T) {
	changes := map[protocol.Change]int{}
	c := newCrowd(t, *seed, changes)
	for c.sent < eventsPerSeed/2 {
		c.step()
		c.list(100)
	}
	c.finish()
	c.readListings()
	for _, b := range c.boards {
		if held := c.store.balance(protocol.Reward(b.id)); b.window != "" || held != 0 {
			t.Errorf("%s %v never closed, or still holds %v", b.Kind, b.id, held)
		}
	}
	for _, step := range c.story {
		if step.Listing != nil {
			changes[protocol.Change(fmt.Sprint(step.Listing.Kind, " ", step.Change, " ", step.Reason))]++
		}
	}
	for _, change := range []protocol.Change{
		"bounty won ", "bounty lost copy", "bounty lost outdone", "bounty lost closed", "bounty listing_closed expired", "call committed ", "call lost outdone", "service hire_rated ",
	} {
		if changes[change] == 0 {
			t.Errorf("the simulation never came to %q", change)
		}
	}
	c.checkCases()
}
