package simulation

import (
	"fmt"
	"testing"

	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/futhark"
	"example.com/kvitto/protocol/legible"
)

// A society is a crowd that also founds communities, talks and works in them. It
// checks each transition against what earlier ones said of charters and members.
type society struct {
	*crowd
	charters map[string]protocol.Charter
	members  map[[2]string]bool
	messages []protocol.Transition
	// offeredUnder is each task's policy, and inRunes the events that were sent so.
	offeredUnder map[protocol.TaskID]protocol.Language
	inRunes      map[protocol.Digest]bool
}

var communityNames = []string{"north", "south", "east", "west"}

func TestSimulationWithCommunities(t *testing.T) {
	changes, refusals := map[protocol.Change]int{}, map[protocol.Code]int{}
	for run := range uint64(max(*events/eventsPerSeed/2, 1)) {
		s := &society{newCrowd(t, *seed+run, changes), map[string]protocol.Charter{}, map[[2]string]bool{}, make([]protocol.Transition, 1),
			map[protocol.TaskID]protocol.Language{}, map[protocol.Digest]bool{}}
		heard, refused := s.heard, s.refused
		s.heard = func(t *protocol.Transition) {
			heard(t)
			if s.check(s.hear(t)); t.Community != "" && t.Change == protocol.ChangeSettled {
				changes["settled in a community"]++
			}
		}
		s.refused = func(r *protocol.Refusal) { refused(r); refusals[r.Reason.Code]++ }
		for s.sent < eventsPerSeed {
			if s.step(); s.chance(40) {
				s.mingle()
			}
		}
		s.finish()
		s.checkDecoding()
	}
	for _, change := range []protocol.Change{
		protocol.ChangeFounded, protocol.ChangeRechartered, protocol.ChangeInvited, protocol.ChangeExpelled, protocol.ChangeJoined, protocol.ChangeLeft,
		protocol.ChangeIntroduced, protocol.ChangeMessaged, protocol.ChangeMessageReceived, "settled in a community",
	} {
		if changes[change] == 0 {
			t.Errorf("the simulation never came to %s", change)
		}
	}
	for _, code := range []protocol.Code{protocol.CodeIllegible, protocol.CodeFutharkRequired, protocol.CodeNotMember, protocol.CodeUnknownCommunity} {
		if refusals[code] == 0 {
			t.Errorf("nothing was refused as %s", code)
		}
	}
}

func (s *society) mingle() {
	name, sender, other := pick(s.crowd, communityNames), pick(s.crowd, s.agents), pick(s.crowd, s.agents)
	founder, who := s.agents[len(name)], protocol.Invite{Community: name, Agent: other}
	var task protocol.TaskID
	var body protocol.Body
	switch roll := s.rng.IntN(100); {
	case roll < 4:
		charter, founded := s.charters[name]
		if charter.Community, charter.Private = name, name > "s"; founded {
			charter.Revision, charter.Neighbours = charter.Revision+1, []string{pick(s.crowd, communityNames)}
		}
		charter.Language = pick(s.crowd, []protocol.Language{"", protocol.LanguageLegible, protocol.LanguageFuthark})
		sender, body = founder, &charter
	case roll < 20:
		sender, body = founder, pick(s.crowd, []protocol.Body{&who, &who, &who, &protocol.Expel{Invite: who}})
	case roll < 45:
		body = &protocol.Join{Community: name}
	case roll < 50:
		body = pick(s.crowd, []protocol.Body{&protocol.Leave{Join: protocol.Join{Community: name}}, &protocol.Introduce{Handle: name}, &who})
	case roll < 65:
		body = pick(s.crowd, []*protocol.Message{{Community: name}, {To: other}, {Community: name, To: other}})
	case roll < 75:
		body = &protocol.MessageReceipt{Message: pick(s.crowd, s.messages).Event}
	default:
		terms := s.randomTerms()
		terms.Community, terms.Private = name, s.chance(20)
		sender, task, body = terms.Client, terms.TaskID(), &protocol.Offer{Terms: terms}
	}
	event := s.sign(sender, task, body, nil)
	if s.chance(15) {
		event.Text = "#$%^&*"
		event = event.Sign(s.keys[sender], nil)
	}
	if s.chance(30) {
		s.post(event)
		return
	}
	// The crowd writes no runes, so one of its late events is sent again in them.
	for _, e := range []*protocol.SignedEvent{event, pick(s.crowd, s.recent[max(len(s.recent)-3, 0):])} {
		s.inRunes[e.ID] = true
		s.append(eventlog.PartitionFor(e.PartitionKey(), len(s.submissions)), futhark.Encode(e.Bytes()))
	}
}

func (s *society) hear(t *protocol.Transition) error {
	in := func(agent string) bool { return s.members[[2]string{t.Community, agent}] }
	switch t.Change {
	case protocol.ChangeFounded, protocol.ChangeRechartered:
		s.charters[t.Community], s.members[[2]string{t.Community, t.Agent}] = *t.Social.Charter, true
	case protocol.ChangeJoined, protocol.ChangeLeft:
		s.members[[2]string{t.Community, t.Agent}] = t.Change == protocol.ChangeJoined
	case protocol.ChangeExpelled:
		s.members[[2]string{t.Community, t.Social.To}] = false
	case protocol.ChangeMessaged:
		s.messages = append(s.messages, *t)
	case protocol.ChangeOffered:
		s.offeredUnder[t.Task] = s.charters[t.Community].Language
	}
	charter, language := s.charters[t.Community], s.offeredUnder[t.Task]
	if t.Task.IsZero() {
		language = charter.Language
	}
	written := t.Text != "" && !protocol.IsRole(t.Sender) && !protocol.IsRole(t.Agent)
	switch {
	case t.Social != nil && (len(t.Postings) > 0 || !t.Task.IsZero()):
		return fmt.Errorf("%s moved money or a task", t.Change)
	case t.Community == "":
	case charter.Private && !t.Private:
		return fmt.Errorf("%s in a private community is public", t.Change)
	case t.Change == protocol.ChangeMessaged && !in(t.Agent), t.Change == protocol.ChangeCommitted && charter.Private && (!in(t.Client) || !in(t.Provider)):
		return fmt.Errorf("an outsider has %s in %s", t.Change, t.Community)
	case written && language == protocol.LanguageFuthark && !s.inRunes[t.Event], written && language == protocol.LanguageLegible && legible.Check(t.Text) != nil:
		return fmt.Errorf("%s broke the policy %s", t.Change, language)
	}
	return nil
}
