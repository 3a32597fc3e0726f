package protocol

import (
	"strings"
	"testing"
)

const sampleBounty = "title: Fix it\nterms:\n  price: 5\n  acceptance: receipt.passed\n  evidence: [{format: receipt}]\n"

func parseBounty(text string) (*Listing, error) {
	return ParseListing([]byte(text), KindBounty, func(*Terms) error { return nil })
}

func TestAListingsMistakesNameTheirField(t *testing.T) {
	for more, want := range map[string]string{
		"winner: score":                        "line 6: bad_terms at winner",
		"kind: service":                        "at kind",
		"capacity: 3":                          "at capacity",
		"places: 1000":                         "at places",
		"open: 400d":                           "at open",
		"  provider: bo":                       "at terms.provider",
		"  fallbacks: {fail: 50%}":             "at terms.fallbacks",
		"  fallbacks: {review: refund}":        "at terms.fallbacks.review",
		"  termination: {by_client: 0%}":       "at terms.termination",
		"  fallbacks: {silent_client: refund}": "at terms.fallbacks.silent_client",
		"  fallbacks: {silent_provider: 50%}":  "at terms.fallbacks.silent_provider",
		"  fallbacks: {ruling: refund}":        "at terms.fallbacks.ruling",
		"  licence: {asset: data}":             "line 6: bad_terms at terms.licence: a bounty cannot buy a licence",
		"  retainer: {periods: 1}":             "line 6: bad_terms at terms.retainer: a bounty cannot start a retainer",
		"  review: {quorum: 2}":                "at terms.review.quorum",
	} {
		if _, err := parseBounty(sampleBounty + more); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", more, err, want)
		}
	}
	if _, err := parseBounty(strings.Replace(sampleBounty, "format: receipt", "format: risc0, statement: ab", 1)); err == nil || !strings.Contains(err.Error(), "can be copied") {
		t.Errorf("a fixed statement: got %v", err)
	}
}

func TestAListingSellsNothingThatCannotBeUsed(t *testing.T) {
	const derivable = "  licence: {asset: data, commercial_use: true, royalty_policy: absolute, derivatives_allowed: true}\n"
	for _, test := range []struct {
		kind       ListingKind
		more, want string
	}{
		{KindCall, derivable, "at terms.licence.derivatives_allowed"},
		{KindService, derivable + "  private: true", "at terms.licence.derivatives_allowed"},
		{KindCall, "  retainer: {under: " + TaskID{0xab}.String() + "}", "at terms.retainer.under"},
	} {
		_, err := ParseListing([]byte(sampleBounty+test.more), test.kind, func(*Terms) error { return nil })
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.more, err, test.want)
		}
	}
}

func TestOrdinaryVariationsGiveOneListing(t *testing.T) {
	plain, err := parseBounty(sampleBounty + "winner: choice")
	varied, other := parseBounty("\ufeff" + strings.ReplaceAll(sampleBounty, "\n", "\r\n") + "Winner: CHOICE\r\nKind: Bounty")
	if err != nil || other != nil || plain.ID() != varied.ID() {
		t.Errorf("%v, %v, %+v", err, other, varied)
	}
}

func FuzzParseListing(f *testing.F) {
	f.Add(sampleBounty + "score: -deliverable.size\nopen: 3d")
	f.Add(sampleBounty + "rounds: 2\nparts: [{name: a, acceptance: 'true'}, {name: b, description: More.}]")
	f.Add(sampleBounty + "  licence: {asset: data, commercial_use: true, royalty_policy: relative, commercial_rev_share: 5%, fee: 1, period: 30d," +
		" commercializers: [ada], scope: Maps, revocation: {grounds: [breach], notice: 7d}}\ncapacity: 2")
	f.Add(sampleBounty + "  retainer: {period: 30d, periods: 3, floor: 10, capacity: 5, response: 1h, excluded: [legal], exit: {notice: 1, fee: 2}}")
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range ListingKinds {
			if l, err := ParseListing([]byte(text), kind, func(*Terms) error { return nil }); err == nil && !l.Gives(l.Sample()) {
				t.Errorf("a %s does not give its own terms", kind)
			}
		}
	})
}
