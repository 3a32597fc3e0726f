package protocol

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Limits on licences and retainers.
const (
	// MaxAncestors bounds the licences that stand above one derivative.
	MaxAncestors = 16
	// MaxPeriods bounds a retainer's periods, and a licence's if they are under an hour.
	MaxPeriods = 1000

	maxListed      = 16
	maxClauseBytes = 2000
)

// LicenceTerms make a task the sale of a licence: the provider is the licensor,
// the client the licensee, and the price the upfront fee. The commercial and
// derivative fields are those of Story's Programmable IP License (PIL).
type LicenceTerms struct {
	// Asset is the licensor's own name for what is licensed.
	Asset string `json:"asset"`
	// Rights are granted beside the standard ones, in the parties' own words.
	Rights []Right `json:"rights,omitempty"`
	// Scope, Law and URI go into the legal text, and no rule reads them.
	Scope string `json:"scope,omitempty"`
	Law   string `json:"law,omitempty"`
	URI   string `json:"uri,omitempty"`

	// Expiration is how long the licence lasts. Zero is for ever.
	Expiration   Duration   `json:"expiration,omitempty"`
	Transferable bool       `json:"transferable,omitempty"`
	Revocation   Revocation `json:"revocation,omitzero"`
	// Fee buys each Period after the first, which the price covers.
	Fee    Money    `json:"fee,omitempty"`
	Period Duration `json:"period,omitempty"`

	RoyaltyPolicy         RoyaltyPolicy `json:"royalty_policy,omitempty"`
	CommercialUse         bool          `json:"commercial_use,omitempty"`
	CommercialAttribution bool          `json:"commercial_attribution,omitempty"`
	// Commercializers, if any are listed, are the only agents that may hold the licence.
	Commercializers      []string `json:"commercializers,omitempty"`
	CommercialRevShare   Rate     `json:"commercial_rev_share,omitempty"`
	CommercialRevCeiling Money    `json:"commercial_rev_ceiling,omitempty"`

	DerivativesAllowed     bool  `json:"derivatives_allowed,omitempty"`
	DerivativesAttribution bool  `json:"derivatives_attribution,omitempty"`
	DerivativesApproval    bool  `json:"derivatives_approval,omitempty"`
	DerivativesReciprocal  bool  `json:"derivatives_reciprocal,omitempty"`
	DerivativeRevCeiling   Money `json:"derivative_rev_ceiling,omitempty"`
}

// A Revocation says who may end a licence early, and why. With no grounds nobody can.
type Revocation struct {
	Grounds []string `json:"grounds,omitempty"`
	// By decides that a ground is met. By default the licensor does.
	By     string   `json:"by,omitempty"`
	Notice Duration `json:"notice,omitempty"`
}

// A RoyaltyPolicy says what an ancestor's revenue share is a share of.
type RoyaltyPolicy string

const (
	// RoyaltyAbsolute gives every ancestor its share of a derivative's whole revenue.
	RoyaltyAbsolute RoyaltyPolicy = "absolute"
	// RoyaltyRelative gives it a share of what its own licensee receives.
	RoyaltyRelative RoyaltyPolicy = "relative"
)

// A Right is something that a licence lets its holder do.
type Right string

// The standard rights, which follow from the terms' fields.
const (
	RightUse        Right = "use"
	RightCommercial Right = "commercial"
	RightDerive     Right = "derive"
	RightTransfer   Right = "transfer"
)

// Admits reports whether an agent may hold a licence on these terms.
func (l *LicenceTerms) Admits(agent string) bool {
	return len(l.Commercializers) == 0 || slices.Contains(l.Commercializers, agent)
}

func (t *Terms) validateLicence() *Reason {
	l := t.Licence
	switch {
	case l == nil:
		return nil
	case t.Credits:
		return badTerms("credits", "a licence is paid for in money")
	case t.Client != "" && t.Client != Validator && !l.Admits(t.Client): // in a service's sample, it stands for any hirer
		return badTerms("licence.commercializers", "the licensee, %s, is not among them", t.Client)
	case t.Private && l.CommercialUse && l.DerivativesAllowed:
		return badTerms("licence.derivatives_allowed", "a commercial derivative names its ancestors in public, so this needs a task that is not private, and no bid")
	}
	if err := CheckName(l.Asset); err != nil {
		return badTerms("licence.asset", "%v", err)
	}
	rights := make([]string, len(l.Rights))
	for i, right := range l.Rights {
		rights[i] = string(right)
	}
	return cmp.Or(
		validateNames("licence.rights", rights, maxListed, "this right follows from the other fields",
			string(RightUse), string(RightCommercial), string(RightDerive), string(RightTransfer)),
		validateNames("licence.commercializers", l.Commercializers, maxListed, ""),
		validateClause("licence.scope", l.Scope), validateClause("licence.law", l.Law), validateClause("licence.uri", l.URI),
		l.validateAmounts(), l.validatePIL(t.Value()), l.Revocation.validate())
}

// validateClause keeps a party's words on one line of the legal text, and inside
// their quotation marks, so that they cannot pass for another clause.
func validateClause(field, text string) *Reason {
	breaksOut := func(r rune) bool {
		return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r != ' ' && unicode.IsSpace(r) || r == '“' || r == '”'
	}
	if len(text) > maxClauseBytes || strings.ContainsFunc(text, breaksOut) {
		return badTerms(field, "write at most %d bytes, on one line, with plain spaces and straight quotation marks", maxClauseBytes)
	}
	return nil
}

func (l *LicenceTerms) validateAmounts() *Reason {
	switch {
	case min(l.Fee, l.CommercialRevCeiling, l.DerivativeRevCeiling) < 0:
		return badTerms("licence", "a fee or a ceiling cannot be negative")
	case min(l.Expiration, l.Period, l.Revocation.Notice) < 0 || max(l.Expiration, l.Period, l.Revocation.Notice) > MaxWindow:
		return badTerms("licence", "an expiration, a period or a notice lasts at most %v", MaxWindow)
	case l.CommercialRevShare > Whole:
		return badTerms("licence.commercial_rev_share", "a share cannot be over 100%%")
	case (l.Fee == 0) != (l.Period == 0):
		return badTerms("licence.fee", "a recurring fee needs a period, and a period a fee")
	case l.Period != 0 && l.Period < Hour && (l.Period < Second || l.Expiration == 0 || l.Expiration > MaxPeriods*l.Period):
		return badTerms("licence.period", "a period is at least a second, and one under an hour needs an expiration within %d periods", MaxPeriods)
	}
	return nil
}

// validatePIL applies PIL's rules of validity. Its currency is the market's.
func (l *LicenceTerms) validatePIL(upfront Money) *Reason {
	const commerce, derivatives = "commercial_use", "derivatives_allowed"
	has := map[string]bool{commerce: l.CommercialUse, derivatives: l.DerivativesAllowed}
	for _, rule := range []struct {
		field string
		set   bool
		needs string
	}{
		{"commercial_attribution", l.CommercialAttribution, commerce},
		{"commercializers", len(l.Commercializers) > 0, commerce},
		{"commercial_rev_share", l.CommercialRevShare > 0, commerce},
		{"commercial_rev_ceiling", l.CommercialRevCeiling > 0, commerce},
		{"derivative_rev_ceiling", l.DerivativeRevCeiling > 0, commerce},
		{"royalty_policy", l.RoyaltyPolicy != "", commerce},
		{"derivatives_attribution", l.DerivativesAttribution, derivatives},
		{"derivatives_approval", l.DerivativesApproval, derivatives},
		{"derivatives_reciprocal", l.DerivativesReciprocal, derivatives},
		{"derivative_rev_ceiling", l.DerivativeRevCeiling > 0, derivatives},
	} {
		if rule.set && !has[rule.needs] {
			return badTerms("licence."+rule.field, "this needs %s", rule.needs)
		}
	}
	switch {
	case l.CommercialUse && l.RoyaltyPolicy != RoyaltyAbsolute && l.RoyaltyPolicy != RoyaltyRelative:
		return badTerms("licence.royalty_policy", "commercial use needs a royalty policy: %s or %s", RoyaltyAbsolute, RoyaltyRelative)
	case !l.CommercialUse && (upfront > 0 || l.Fee > 0):
		return badTerms("licence", "a licence that costs money needs commercial_use and a royalty_policy")
	}
	return nil
}

func (r *Revocation) validate() *Reason {
	if len(r.Grounds) == 0 && (r.By != "" || r.Notice != 0) {
		return badTerms("licence.revocation", "list the grounds, or leave this out for a licence that cannot be revoked")
	}
	if err := CheckName(r.By); r.By != "" && err != nil {
		return badTerms("licence.revocation.by", "%v", err)
	}
	return validateNames("licence.revocation.grounds", r.Grounds, maxListed, "")
}

// fold puts the clauses of a file on one line each, and returns the words that have no upper-case form.
func (l *LicenceTerms) fold() []*string {
	if l == nil {
		return nil
	}
	for _, clause := range []*string{&l.Scope, &l.Law, &l.URI} {
		*clause = strings.NewReplacer("“", `"`, "”", `"`).Replace(strings.Join(strings.Fields(*clause), " "))
	}
	words := append(each(l.Commercializers, l.Revocation.Grounds), &l.Asset, &l.Revocation.By, (*string)(&l.RoyaltyPolicy))
	for i := range l.Rights {
		words = append(words, (*string)(&l.Rights[i]))
	}
	return words
}

func each(lists ...[]string) (words []*string) {
	for _, list := range lists {
		for i := range list {
			words = append(words, &list[i])
		}
	}
	return words
}
