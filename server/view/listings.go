package view

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/kvitto/client"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/protocol"
)

// The keys of listings. All lists but the history sort the newest first.
const searchKeys = "Bf"

func listingKey(id protocol.ListingID) string  { return "Bs" + string(id[:]) }
func historyKeys(id protocol.ListingID) string { return "Bh" + string(id[:]) }
func reviewKeys(id protocol.ListingID) string  { return "Br" + string(id[:]) }
func answerKeys(id protocol.ListingID) string  { return "Ba" + string(id[:]) }
func listedKey(id protocol.TaskID) string      { return "Bt" + string(id[:]) }

const (
	// searchScan and answerScan bound how many listings, or tasks of one, a request looks through.
	searchScan   = 10_000
	answerScan   = 2000
	shownReviews = 100
	searchedText = 8 << 10
)

// searchable is what a search reads of a listing before anything else.
type searchable struct {
	ID   protocol.ListingID
	Kind protocol.ListingKind
	Text string
}

func searchableOf(id protocol.ListingID, l *protocol.Listing) searchable {
	texts := []string{l.Title, l.Poster(), l.Terms.CategoryOrDefault(), l.Terms.Description}
	for _, part := range l.Parts {
		texts = append(texts, part.Name, part.Description)
	}
	return searchable{id, l.Kind, strings.ToLower(protocol.Clip(strings.Join(texts, " "), searchedText))}
}

func (u *update) listing(t *protocol.Transition) error {
	news := t.Listing
	if !t.OfListing() {
		if err := u.listedTask(t); err != nil || t.Change != protocol.ChangeOffered {
			return err
		}
	}
	s, err := load[client.ListingSummary](u, listingKey(news.ID))
	switch t.Change {
	case protocol.ChangeOffered:
		s.Answers++
		u.put(answerKeys(news.ID)+state.Number(^t.Seq), t.Task)
	case protocol.ChangeHireRated:
		s.Ratings, s.Stars = s.Ratings+1, s.Stars+news.Stars
		u.put(reviewKeys(news.ID)+state.Number(^t.Seq), t.Seq)
	default:
		if l := news.Posted; l != nil {
			s = client.ListingSummary{
				ID: news.ID, Kind: l.Kind, Title: l.Title, Poster: l.Poster(), Category: l.Terms.CategoryOrDefault(), Community: l.Terms.Community, Price: l.Terms.Price,
			}
			u.put(searchKeys+state.Number(^t.Seq), searchableOf(news.ID, l))
		}
		s.Window, s.Deadline, s.Closed, s.Round, s.Winner = t.Window, t.Deadline, t.Reason, news.Round, news.Winner
		u.put(historyKeys(news.ID)+state.Number(t.Seq), t.Seq)
		u.wake = append(u.wake, listingKey(news.ID))
	}
	u.put(listingKey(news.ID), s)
	return err
}

func (u *update) listedTask(t *protocol.Transition) error {
	row, err := load[client.ListedTask](u, listedKey(t.Task))
	row.OpenTask = client.OpenTask{ID: t.Task, Client: t.Client, Provider: t.Provider, Status: t.Status}
	switch t.Change {
	case protocol.ChangeOffered, protocol.ChangeCountered:
		row.Digest, row.Text, row.Quote = t.Digest, protocol.Clip(t.Text, 500), protocol.Quote{Parts: t.Terms.Origin.Parts, Price: t.Terms.Price}
	case protocol.ChangeVerified:
		row.Result, row.Score = t.Result, t.Listing.Score
	case protocol.ChangeWon, protocol.ChangeLost:
		row.Fate = cmp.Or(t.Reason, string(t.Change))
	}
	u.put(listedKey(t.Task), row)
	return err
}

// firstOf returns up to limit values whose keys start with a prefix, which may end in any byte.
func firstOf[T any](v *View, prefix string, limit int) (values []T, damage error) {
	err := v.db.Each(prefix, prefix+"\xff\xff\xff\xff\xff\xff\xff\xff\xff", func(_ string, data []byte) bool {
		var value T
		damage = protocol.Decode(data, &value)
		values = append(values, value)
		return damage == nil && len(values) < limit
	})
	return values, errors.Join(err, damage)
}

func (v *View) transitionsUnder(prefix string, limit int) ([]protocol.Transition, error) {
	numbers, err := firstOf[uint64](v, prefix, limit)
	found := make([]protocol.Transition, len(numbers))
	for i := 0; err == nil && i < len(numbers); i++ {
		var t *protocol.Transition
		if t, err = v.transition(numbers[i]); err == nil {
			found[i] = *t
		}
	}
	return found, err
}

// Listings returns a page of those that a query picks. It may be empty, and not the last.
func (v *View) Listings(q *client.ListingQuery) (*client.ListingPage, error) {
	page, words, scanned := &client.ListingPage{Listings: []client.ListingSummary{}}, strings.Fields(strings.ToLower(q.Words)), 0
	var failed error
	err := v.db.Each(searchKeys+state.Number(^(cmp.Or(uint64(q.Before), lastSeq)-1)), searchKeys+state.Number(^uint64(0)), func(key string, data []byte) bool {
		var l searchable
		lacks := func(word string) bool { return !strings.Contains(l.Text, word) }
		if failed = protocol.Decode(data, &l); failed == nil && is(q.Kind, l.Kind) && !slices.ContainsFunc(words, lacks) {
			var s client.ListingSummary
			if s, failed = load[client.ListingSummary](v.db, listingKey(l.ID)); picks(q, &s) {
				page.Listings = append(page.Listings, s)
			}
		}
		if scanned++; scanned == searchScan || len(page.Listings) == pageTasks {
			page.Next = ^state.NumberOf(key[len(searchKeys):])
		}
		return failed == nil && page.Next == 0
	})
	return page, errors.Join(err, failed)
}

func is[S ~string](wanted, got S) bool {
	return wanted == "" || strings.EqualFold(string(wanted), string(got))
}

func picks(q *client.ListingQuery, s *client.ListingSummary) bool {
	return (q.All || s.Closed == "") && is(q.Category, s.Category) && is(q.Community, s.Community) && is(q.Poster, s.Poster) &&
		(q.MaxPrice == 0 || s.Price <= q.MaxPrice) && (q.MinStars <= 0 || s.Ratings > 0 && s.Stars/s.Ratings >= q.MinStars)
}

func (v *View) listingHistory(id protocol.ListingID) ([]protocol.Transition, error) {
	history, err := v.transitionsUnder(historyKeys(id), answerScan)
	if err == nil && len(history) == 0 {
		err = protocol.Reasonf(protocol.CodeNotFound, "there is no listing %v", id)
	}
	return history, err
}

// AwaitListing returns once a listing has a transition of its own after the given one, or ctx ends.
func (v *View) AwaitListing(ctx context.Context, id protocol.ListingID, after uint64) {
	_ = v.waiters.until(ctx, func() (bool, error) { // the look-up that follows meets any error again
		numbers, err := firstOf[uint64](v, historyKeys(id), answerScan)
		return len(numbers) == 0 || numbers[len(numbers)-1] > after, err
	}, listingKey(id))
}

// Listing returns a listing, with those of its tasks that the viewer may see.
func (v *View) Listing(viewer Viewer, id protocol.ListingID) (*client.Listing, error) {
	// The history is read first, so that whoever waits for its next transition misses nothing in the summary.
	history, err := v.listingHistory(id)
	if err != nil {
		return nil, err
	}
	summary, noSummary := load[client.ListingSummary](v.db, listingKey(id))
	reviews, noReviews := v.transitionsUnder(reviewKeys(id), shownReviews)
	tasks, err := firstOf[protocol.TaskID](v, answerKeys(id), answerScan)
	l := &client.Listing{ListingSummary: summary, Posted: *history[0].Listing.Posted, Transitions: history, Reviews: reviews, Tasks: []client.ListedTask{}}
	l.Transitions[0].Listing.Posted = nil
	for i := 0; err == nil && i < len(tasks); i++ {
		_, err = v.latest(viewer, tasks[i])
		if _, unseen := errors.AsType[*protocol.Reason](err); unseen {
			err = nil
		} else if err == nil {
			var row client.ListedTask
			row, err = load[client.ListedTask](v.db, listedKey(tasks[i]))
			l.Tasks = append(l.Tasks, row)
		}
	}
	return l, errors.Join(err, noSummary, noReviews)
}

// sealed keeps an entry's work from the bounty's poster, who could take it
// unpaid or hand it to another entrant, until it must judge the work or has paid.
func (v *View) sealed(viewer Viewer, history []*protocol.Transition) error {
	terms, last := history[0].Terms, history[len(history)-1]
	won := func(t *protocol.Transition) bool { return t.Change == protocol.ChangeWon }
	var share protocol.Share
	for _, t := range history {
		if t.Share != nil {
			share = *t.Share
		}
	}
	mayDispute := len(terms.Arbiters) > 0 && (last.Window == protocol.WindowChallenge && share > protocol.Refund || last.State == protocol.StateDisputed)
	if !terms.Competes() || viewer != Viewer(terms.Client) || slices.Contains(last.Judges, terms.Client) || mayDispute || slices.ContainsFunc(history, won) {
		return nil
	}
	bounty, err := load[client.ListingSummary](v.db, listingKey(terms.Origin.Listing))
	if err == nil && (bounty.Window != protocol.WindowChoice || last.Window != protocol.WindowAward) {
		err = protocol.Reasonf(protocol.CodeNotAuthorised, "an entry's work is sealed from the poster until it has won, or has qualified and the poster is to choose")
	}
	return err
}

// withListing adds to a task's history the posting of the listing that it came from.
func (v *View) withListing(history []*protocol.Transition) ([]*protocol.Transition, error) {
	if history[0].Listing == nil {
		return history, nil
	}
	own, err := v.listingHistory(history[0].Listing.ID)
	if err != nil {
		return nil, err
	}
	return append(history, &own[0]), nil
}
