package protocol

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/kvitto/internal/yamlfile"
)

// Limits of a listing.
const (
	MaxPlaces     = 256
	MaxParts      = 16
	MaxRounds     = 10
	MaxTitleBytes = 200
	// MaxOpen is short enough that a bid outlasts every round and the choice.
	MaxOpen = 300 * Day
)

// ParseListing reads a listing of a kind from YAML or JSON. check is given its
// terms, for what only verifiers know. An error names the line.
func ParseListing(text []byte, kind ListingKind, check func(*Terms) error) (*Listing, error) {
	if len(text) > maxTermsFileBytes {
		return nil, Reasonf(CodeLimit, "a file of a listing has at most %d bytes", maxTermsFileBytes)
	}
	l := new(Listing)
	lines, err := yamlfile.Decode(text, l)
	if err != nil {
		return nil, err
	}
	l.Terms.foldCase()
	l.Kind, l.Winner = cmp.Or(ListingKind(strings.ToLower(string(l.Kind))), kind), WinnerRule(strings.ToLower(string(l.Winner)))
	for i := range l.Parts {
		l.Parts[i].Name = strings.ToLower(strings.TrimSpace(l.Parts[i].Name))
	}
	if l.Kind != kind {
		err = badTerms("kind", "this is a %s, not a %s", Clip(string(l.Kind), 80), kind)
	} else if err = l.Validate(); err == nil {
		err = PlaceInListing(check(l.Sample()))
	}
	if err != nil {
		return nil, (&TermsFile{lines: lines}).Locate(err)
	}
	return l, nil
}

// PlaceInListing moves an error about a listing's sample to the listing's own field.
func PlaceInListing(err error) error {
	if err == nil {
		return nil
	}
	reason := AsReason(err, CodeBadTerms)
	if reason.Place == "origin.score" {
		return reason.At("score")
	}
	return reason.At("%s", strings.TrimSuffix("terms."+reason.Place, "."))
}

// Validate checks that the listing gives valid terms, and sets nothing that its kind would ignore.
func (l *Listing) Validate() error {
	if reason := cmp.Or(l.validateKind(), l.validateRanges(), l.validateParts(), l.validateTemplate()); reason != nil {
		return reason
	}
	if l.Kind == KindBounty {
		if reason := l.validateBounty(); reason != nil {
			return reason
		}
	}
	return PlaceInListing(l.Sample().Validate())
}

// A fieldRule refuses a field, by its name, if it is broken.
type fieldRule struct {
	field  string
	broken bool
	why    string
}

func firstBroken(rules ...fieldRule) *Reason {
	for _, rule := range rules {
		if rule.broken {
			return badTerms(rule.field, "%s", rule.why)
		}
	}
	return nil
}

func (l *Listing) validateKind() *Reason {
	only := func(field string, set bool, kinds ...ListingKind) fieldRule {
		return fieldRule{field, set && !slices.Contains(kinds, l.Kind), fmt.Sprintf("a %s has no %s", l.Kind, field)}
	}
	return firstBroken(
		fieldRule{"kind", !slices.Contains(ListingKinds, l.Kind), "a listing is a bounty, a call or a service"},
		only("choice", l.Choice != 0, KindBounty, KindCall), only("places", l.Places != 0, KindBounty, KindCall),
		only("least_stake", l.LeastStake != 0, KindBounty, KindCall),
		only("winner", l.Winner != "", KindBounty), only("score", l.Score != "", KindBounty),
		only("parts", len(l.Parts) > 0, KindCall), only("rounds", l.Rounds != 0, KindCall),
		only("capacity", l.Capacity != 0, KindService), only("hirer_reviews", l.HirerReviews, KindService))
}

func (l *Listing) validateRanges() *Reason {
	within := func(field string, n, most int) fieldRule {
		return fieldRule{field, n < 0 || n > most, fmt.Sprintf("this is from 1 to %d", most)}
	}
	window := func(field string, length Duration) fieldRule {
		return fieldRule{field, length < 0 || length > MaxOpen, fmt.Sprintf("this lasts from 1ms to %v", MaxOpen)}
	}
	return firstBroken(
		fieldRule{"title", strings.TrimSpace(l.Title) == "" || len(l.Title) > MaxTitleBytes, fmt.Sprintf("a listing needs a title of at most %d bytes", MaxTitleBytes)},
		window("open", l.Open), window("choice", l.Choice), fieldRule{"least_stake", l.LeastStake < 0, "a stake cannot be negative"},
		within("places", l.Places, MaxPlaces), within("rounds", l.Rounds, MaxRounds), within("capacity", l.Capacity, MaxSampledTasks))
}

func (l *Listing) validateParts() *Reason {
	var names []string
	for _, part := range l.Parts[:min(len(l.Parts), MaxParts+1)] {
		names = append(names, part.Name)
	}
	return validateNames("parts", names, MaxParts, "")
}

func (l *Listing) validateTemplate() *Reason {
	t, open := &l.Terms, fieldRule{"terms.provider", l.Terms.Provider != "", "leave the provider out: it is whoever answers"}
	if l.Kind == KindService {
		open = fieldRule{"terms.client", t.Client != "", "leave the client out: it is whoever hires"}
	}
	unjudged := func(p Part) bool { return p.Acceptance == "" }
	return firstBroken(open,
		fieldRule{"terms", !t.Task.IsZero() || !t.Replaces.IsZero() || t.Origin != nil || !t.Route.IsZero(), "a listing's terms have no task, replaces, origin or route"},
		fieldRule{"terms.acceptance", t.Acceptance == "" && len(t.Review.Evaluators) == 0 && slices.ContainsFunc(l.Parts, unjudged), "the terms or every part need an acceptance expression, or the terms an evaluator"},
		fieldRule{"terms.retainer.under", t.Retainer.IsCall(), "only a retainer's client calls on it, so a listing cannot"},
		fieldRule{"terms.windows.offer", l.Kind != KindService && t.Windows.Offer != 0, "entries and bids stand until the listing closes"},
		fieldRule{"terms.review.evaluators", l.HirerReviews && len(t.Review.Evaluators) > 0, "with hirer_reviews, the hirer is the only evaluator"})
}

// validateBounty keeps the reward whole for one winner, and the evidence bound to its entrant.
func (l *Listing) validateBounty() *Reason {
	t, rule := &l.Terms, l.WinnerOrDefault()
	fixed := func(r Requirement) bool { return r.Statement != "" }
	const onlyWinner = "a bounty pays only its winner, and exactly the reward"
	const postACall = ", since every entry would be bound by it; post a call for proposals, or agree on it with the winner"
	// The poster chooses the windows, and can stay silent itself.
	unheard := func(field string, share *Share) fieldRule {
		return fieldRule{"terms.fallbacks." + field, or(share, Release) != Release, "silence in a dispute cannot put an entry out: leave this out, or write release"}
	}
	return firstBroken(
		fieldRule{"winner", !slices.Contains([]WinnerRule{WinnerFirst, WinnerScore, WinnerChoice}, rule), "the winner is first, score or choice"},
		fieldRule{"winner", rule == WinnerScore && l.Score == "", "a winner by score needs a score expression"},
		fieldRule{"score", rule == WinnerFirst && l.Score != "", "the first pass wins whatever its score"},
		fieldRule{"choice", rule != WinnerChoice && l.Choice != 0, "the poster has no choice unless the winner is choice"},
		fieldRule{"terms.price", t.Price <= 0, "a bounty needs a reward"},
		fieldRule{"terms.licence", t.Licence != nil, "a bounty cannot buy a licence" + postACall},
		fieldRule{"terms.retainer", t.Retainer != nil, "a bounty cannot start a retainer" + postACall},
		fieldRule{"terms.credits", t.Credits, "a reward is paid in money"},
		fieldRule{"terms.evidence", slices.ContainsFunc(t.Evidence, fixed), "a proof of a fixed statement can be copied; a bounty's evidence must name the entrant's task"},
		fieldRule{"terms.review.revision_price", t.Review.RevisionPrice != 0, onlyWinner},
		fieldRule{"terms.fallbacks", t.Fallbacks.Fail != Refund || t.Fallbacks.Delivery != Refund, onlyWinner},
		fieldRule{"terms.dependencies", len(t.Dependencies) > 0, "a bounty has no dependencies: an excuse cannot win"},
		fieldRule{"terms.fallbacks.review", t.Fallbacks.ReviewOrDefault() != Release, "a silent evaluator cannot put an entry out"},
		unheard("silent_client", t.Fallbacks.SilentClient), unheard("silent_provider", t.Fallbacks.SilentProvider), unheard("ruling", t.Fallbacks.Ruling),
		fieldRule{"terms.termination", t.Termination != Termination{}, "an entrant can always leave, and the poster cannot end an entry"})
}
