package community

import (
	"fmt"

	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/legible"
)

// A passage is free text at a place in an event.
type passage struct {
	place, text string
	// lead is read before a text that needs no word of its own, such as a link.
	lead string
}

// checkTexts wants one readable text and no other kind.
func checkTexts(community string, e *protocol.Event) error {
	summary, others := passagesOf(e.Body)
	if e.Text == "" && summary.text == "" {
		return protocol.Reasonf(protocol.CodeIllegible, "%s wants a readable text on every action, and this %s has none", community, e.Body.Type()).At("text")
	}
	for _, p := range append([]passage{{place: "text", text: e.Text}, summary}, others...) {
		if err := legible.Check(p.lead + p.text); err != nil && p.text != "" {
			return protocol.Reasonf(protocol.CodeIllegible, "%s takes only readable text, and %v", community, err).At("%s", p.place)
		}
	}
	return nil
}

// passagesOf returns a body's free texts. The summary can stand for the event's own text.
func passagesOf(body protocol.Body) (summary passage, others []passage) {
	switch body := body.(type) {
	case interface{ Proposed() *protocol.Terms }:
		return termsPassages("", body.Proposed())
	case *protocol.Charter:
		return passage{place: "about", text: body.About}, nil
	case *protocol.List:
		description, others := termsPassages("terms.", &body.Listing.Terms)
		for i, part := range body.Listing.Parts {
			others = append(others, passage{place: fmt.Sprintf("parts.%d.description", i+1), text: part.Description})
		}
		return passage{place: "title", text: body.Listing.Title}, append(others, description)
	}
	return passage{}, nil
}

func termsPassages(within string, terms *protocol.Terms) (description passage, others []passage) {
	if origin := terms.Origin; origin != nil {
		others = append(others, passage{place: within + "origin.request", text: origin.Request})
	}
	if l := terms.Licence; l != nil {
		others = append(others, passage{place: within + "licence.scope", text: l.Scope},
			passage{within + "licence.law", l.Law, "Under "}, passage{within + "licence.uri", l.URI, "See "})
	}
	return passage{place: within + "description", text: terms.Description}, others
}
