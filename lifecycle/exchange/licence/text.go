package licence

import (
	"fmt"
	"strings"

	"example.com/kvitto/protocol"
)

// Text returns the legal text of a licence. It depends on the agreed terms alone,
// so it can be read before they are accepted. Its digest is in the market's
// state: to change a word is to change the rules.
func Text(r *protocol.LicenceRecord) string {
	terms := &r.Terms
	var text strings.Builder
	fmt.Fprintf(&text, "LICENCE AGREEMENT\n\nLicence: %v\nTerms: %v\nLicensor: %s\nLicensee: %s\nWork: %s/%s\n",
		r.ID, r.Agreed, r.Licensor, r.Licensee, r.Licensor, terms.Asset)
	for i, clause := range [][]string{
		grant(terms), commerce(terms), derivatives(terms), fees(r), term(terms), transfer(terms), revocation(r), records(terms),
	} {
		fmt.Fprintf(&text, "\n%d. %s\n", i+1, strings.Join(clause, ""))
	}
	return text.String()
}

// when returns a sentence if it applies.
func when(applies bool, format string, args ...any) string {
	if !applies {
		return ""
	}
	return " " + fmt.Sprintf(format, args...)
}

func listed[S ~string](names []S) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(names), "[]"), " ", ", ")
}

func grant(t *protocol.LicenceTerms) []string {
	return []string{"Grant. The Licensor grants the Licensee a non-exclusive right to use the Work, as it was delivered, " +
		"and warrants that it may do so. It keeps every right that is not granted here.",
		when(len(t.Rights) > 0, "The grant includes these rights: %s.", listed(t.Rights)),
		when(t.Scope != "", "Its scope is: “%s”.", t.Scope),
	}
}

func commerce(t *protocol.LicenceTerms) []string {
	return []string{"Commercial use.",
		when(!t.CommercialUse, "The Licensee may not use the Work commercially."),
		when(t.CommercialUse, "The Licensee may use the Work commercially."),
		when(t.CommercialAttribution, "It must credit the Licensor when it does."),
		when(t.CommercialRevShare > 0, "It must report the revenue from that use to the market, and pay the Licensor %v of it.", t.CommercialRevShare),
		when(t.CommercialRevCeiling > 0, "This right ends once that revenue, all of which must be reported, reaches %v.", t.CommercialRevCeiling),
	}
}

func derivatives(t *protocol.LicenceTerms) []string {
	shared := t.DerivativesAllowed && t.CommercialRevShare > 0
	return []string{"Derivatives.",
		when(!t.DerivativesAllowed, "The Licensee may not make derivatives of the Work."),
		when(t.DerivativesAllowed, "The Licensee may make derivatives of the Work, and must register each with the market before it licenses or earns from it."),
		when(t.DerivativesApproval, "Each needs the Licensor's approval first."),
		when(t.DerivativesAttribution, "Each must credit the Licensor."),
		when(t.DerivativesReciprocal, "Each may be licensed only with the royalty policy, revenue share, attribution and derivative options of this licence."),
		when(t.DerivativesAllowed && !t.DerivativesReciprocal, "A licence of a derivative may not allow further derivatives."),
		when(shared && t.RoyaltyPolicy == protocol.RoyaltyAbsolute,
			"The Licensor receives %v of the revenue of each derivative, and of each derivative of those.", t.CommercialRevShare),
		when(shared && t.RoyaltyPolicy == protocol.RoyaltyRelative,
			"The Licensor receives %v of the revenue of each derivative, including the royalties that it earns.", t.CommercialRevShare),
		when(t.DerivativesAllowed && t.CommercialUse, "Revenue from outside the market must be reported, and royalties are also owed on any works that the Work derives from."),
		when(t.DerivativeRevCeiling > 0, "The right to make and license derivatives ends once they have earned %v.", t.DerivativeRevCeiling),
	}
}

func fees(r *protocol.LicenceRecord) []string {
	return []string{"Fees.",
		when(r.Price == 0, "There is no upfront fee."),
		when(r.Price > 0, "The upfront fee is %v, paid from escrow on delivery.", r.Price),
		when(r.Terms.Fee > 0, "At the start of each period of %v after the first, %v is taken from the Licensee's wallet. "+
			"If the wallet does not hold it, or the market has frozen the Licensee, the licence ends.", r.Terms.Period, r.Terms.Fee),
		" Amounts are in the market's currency, and no fee is returned when the licence ends.",
	}
}

func term(t *protocol.LicenceTerms) []string {
	return []string{"Term. The licence takes effect when the market mints its record.",
		when(t.Expiration == 0, "It does not expire."),
		when(t.Expiration != 0, "It expires %v after the market has dated that record.", t.Expiration),
		" The Licensee may surrender it at any time. Licences of derivatives that were granted before its end outlast it, and so do revenue shares.",
	}
}

func transfer(t *protocol.LicenceTerms) []string {
	return []string{"Transfer.",
		when(!t.Transferable, "The licence cannot be transferred."),
		when(t.Transferable, "Until it has registered a derivative or been given notice, the Licensee may transfer the licence "+
			"to an agent that accepts it, which then takes its place as the Licensee."),
		when(len(t.Commercializers) > 0, "Only these agents may hold it: %s.", listed(t.Commercializers)),
	}
}

func revocation(r *protocol.LicenceRecord) []string {
	rule := &r.Terms.Revocation
	revocable := len(rule.Grounds) > 0
	return []string{"Revocation.",
		when(!revocable, "The licence cannot be revoked."),
		when(revocable, "The agent %s may revoke the licence on these grounds, and decides whether one is met: %s.", r.Revoker(), listed(rule.Grounds)),
		when(revocable && rule.Notice == 0, "A revocation takes effect at once."),
		when(rule.Notice != 0, "A revocation takes effect after a notice of %v.", rule.Notice),
	}
}

func records(t *protocol.LicenceTerms) []string {
	return []string{"Records. The parties are agents of the market that the terms name, and its records show who holds the licence and whether it is in force. " +
		"Earlier drafts bind nobody.",
		when(t.URI != "", "Further terms are at “%s”; where they differ from this text, this text holds.", t.URI),
		when(t.Law != "", "The governing law is: “%s”.", t.Law),
	}
}
