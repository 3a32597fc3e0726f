package community

import (
	"slices"

	"example.com/kvitto/lifecycle/identity"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/protocol"
)

// languages hold the policy under which each task was offered. A founder who
// could change it later could keep a provider from delivering.
var languages = state.Table[protocol.Language]{Prefix: state.Languages}

// Police refuses an event that has been applied, if it breaks the language policy
// of its community, or that of the licence or retainer which it is about. Any
// other event reads no state.
func Police(tx *state.Tx, e *protocol.Event, inRunes bool) error {
	// A disclosure is compelled, and refusing one would get honest work slashed.
	if protocol.IsRole(e.Sender) || e.Body.Type() == protocol.TypeDisclose && e.Text == "" {
		return nil
	}
	if at := slices.IndexFunc(tx.Transitions, func(t protocol.Transition) bool {
		return t.Community != "" && (e.Task.IsZero() || t.Task == e.Task)
	}); at >= 0 {
		t := &tx.Transitions[at]
		return enforce(languageFor(tx, t), t.Community, e, inRunes)
	}
	for i := 0; e.Task.IsZero() && i < len(tx.Transitions); i++ {
		// The first carries the event's text. A derivative is made under each of its parents.
		if t := &tx.Transitions[i]; (t.Licence != nil || t.Retainer != nil) && (i == 0 || t.Change == protocol.ChangeDerived) {
			language, _ := languages.Get(tx, string(t.Related[:]))
			if err := enforce(language, "the community in which "+t.Related.String()+" was agreed", e, inRunes); err != nil {
				return err
			}
		}
	}
	return nil
}

func enforce(language protocol.Language, community string, e *protocol.Event, inRunes bool) error {
	switch {
	case language == protocol.LanguageFuthark && !inRunes:
		return protocol.Reasonf(protocol.CodeFutharkRequired, "%s takes events only in the Younger Futhark form", community)
	case language == protocol.LanguageLegible:
		return checkTexts(community, e)
	}
	return nil
}

func languageFor(tx *state.Tx, t *protocol.Transition) protocol.Language {
	if t.Task.IsZero() {
		return identity.LanguageOf(tx, t.Community)
	}
	language, fixed := languages.Get(tx, string(t.Task[:]))
	if !fixed {
		language = identity.LanguageOf(tx, t.Community)
		languages.Put(tx, string(t.Task[:]), language)
	}
	return language
}
