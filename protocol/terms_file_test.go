package protocol_test

import (
	"encoding/json"
	"strings"
	"testing"

	"example.com/kvitto/protocol"
)

const termsYAML = `client: buyer
provider: seller
price: 1.20
scope:
  tools: []
  paths: ["src/**"]
  budget: 0
evidence:
  - format: receipt
    assurance: self
acceptance: receipt.passed
windows: {delivery: 2d}
fallbacks: {fail: 12.5%}
prices:
  models:
    Large: {input: 3, cache_read: 0, tiers: [{above: 200000, input: 6}]}
`

func TestSpellingsOfTermsShareADigest(t *testing.T) {
	terms := must(protocol.ParseTerms([]byte(termsYAML))).Terms
	if terms.Price != 1.2e6 || terms.Scope.Tools == nil || terms.Scope.Hosts != nil || *terms.Scope.Budget != 0 ||
		terms.Windows.Delivery != 2*protocol.Day || terms.Fallbacks.Fail != 125_000 || *terms.Prices.Models["Large"].For(256_000).Input != 6e6 {
		t.Fatalf("got %+v", terms)
	}
	for name, text := range map[string]string{
		"Windows": "\ufeff" + strings.ReplaceAll(termsYAML, "\n", "\r\n"),
		"markers": "# Terms\n---\n" + termsYAML + "---\n",
		"case":    strings.NewReplacer("client: buyer", "Client: Buyer", "cache_read", "Cache-Read", "self", "SELF").Replace(termsYAML),
		"units":   strings.NewReplacer("1.20", "$1,20", "2d", "48h", "200000", "200_000").Replace(termsYAML),
		"JSON":    string(must(json.MarshalIndent(terms, "", "\t"))),
	} {
		if file, err := protocol.ParseTerms([]byte(text)); err != nil || file.Digest() != terms.Digest() {
			t.Errorf("%s: %+v, %v", name, file, err)
		}
	}
}

func TestMistakesInTermsNameTheLine(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"1.20", "1,200", "line 3: price"},
		{"1.20", "-1", "line 3: bad_terms at price"},
		{"budget", "budjet", "line 7: scope: unknown field"},
		{"tools: []", "tools:", "line 5: scope.tools"},
		{"receipt.passed", "! receipt.passed", "line 11: acceptance"},
		{"receipt.passed", "''", "line 11: bad_terms at acceptance"},
		{"2d", "2", "line 12: windows.delivery"},
		{"200000", "200001", "line 16: bad_terms at prices.models.Large"},
		{"buyer", strings.Repeat("a", protocol.MaxTermsBytes), "limit_exceeded"},
		{"buyer", strings.Repeat("a", 2<<20), "limit_exceeded"},
	} {
		if _, err := protocol.ParseTerms([]byte(strings.Replace(termsYAML, c.from, c.to, 1))); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%.20s: got %v, want %q", c.to, err, c.want)
		}
	}
}

func FuzzParseTerms(f *testing.F) {
	f.Add([]byte(termsYAML))
	f.Add([]byte(termsYAML + "licence: {asset: a, commercial_use: true, royalty_policy: relative, commercial_rev_share: 5%, fee: 1, period: 30d, scope: Maps}"))
	f.Add([]byte(termsYAML + "retainer: {period: 30d, periods: 3, floor: 10, capacity: 5, response: 1h, excluded: [legal], exit: {notice: 1, fee: 2}}"))
	f.Add([]byte(`{"evidence": [{"format": &a "risc0", "name": *a}], "acceptance": "true"}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if file, err := protocol.ParseTerms(text); err == nil {
			if err := protocol.DecodeStrict(protocol.Encode(file.Terms), new(protocol.Terms)); err != nil {
				t.Fatalf("a market could not read these terms: %v", err)
			}
		}
	})
}
