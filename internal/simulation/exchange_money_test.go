package simulation

import (
	"fmt"
	"strings"
	"testing"

	"example.com/kvitto/protocol"
)

func judgedByThePoster(l *protocol.Listing) {
	l.Terms.Review.Evaluators, l.Terms.Review.Revisions, l.Terms.Arbiters = []string{"ada"}, 1, []string{"eve"}
	l.Terms.Windows.Challenge = new(protocol.Hour)
}

// A revision cannot be disputed, so it must not be a way to read the work and put it out.
func TestARevisionOutlastsTheTimeForEntries(t *testing.T) {
	for _, askedInTime := range []bool{true, false} {
		c := newContest(t, judgedByThePoster)
		entry := c.enter("bo", "a")
		if !askedInTime {
			c.lapse()
		}
		if c.play("review: revise", entry, "ada"); askedInTime {
			c.lapse()
		}
		if entry.State.Closed() {
			t.Fatalf("the entry is %s before it could be revised", entry.State)
		}
		c.send(c.entry(entry, "b", 0, false))
		c.ends("won 110; ada 90", entry)
	}
}

func TestTheBestScoreAwaitsARevision(t *testing.T) {
	for revised, want := range map[bool]string{true: "lost outdone 100, won 110; ada 90", false: "won 110, - 100; ada 90"} {
		c := newContest(t, func(l *protocol.Listing) {
			bySize(l)
			l.Terms.Review.Evaluators, l.Terms.Review.Revisions = []string{"eve"}, 1
		})
		short, long := c.enter("bo", "a"), c.enter("cy", "bb")
		c.play("review: accept", short, "eve")
		c.play("review: revise", long, "eve")
		if c.lapse(); revised {
			c.send(c.entry(long, "ccc", 0, false))
		}
		c.ends(want, short, long)
	}
}

func TestAnEntrantCannotFailThePostersOwnTask(t *testing.T) {
	c := newContest(t, bySize)
	terms := c.terms("eve", "ada", 20, "")
	terms.Subcontracts = protocol.SubcontractsFailTogether
	parent := c.offered("eve", &terms)
	c.play("accept", parent, "ada")
	c.Terms.Parent = parent.ID
	c.do("ada", &protocol.List{Listing: *c.Listing})
	c.play("terminate", c.bid("bo", 0), "bo")
	if c.wasRefused(""); parent.State != protocol.StateCommitted {
		t.Errorf("the poster's task is %s", parent.State)
	}
}

func sellsALicence(l *protocol.Listing) {
	l.Terms.Licence = &protocol.LicenceTerms{Asset: "data", CommercialUse: true, RoyaltyPolicy: protocol.RoyaltyAbsolute}
}

// licensed lists the licences that have been minted.
func (c *contest) licensed() (licences []string) {
	for _, t := range c.story {
		if t.Change == protocol.ChangeLicenceMinted {
			r := &t.Licence.Record
			licences = append(licences, fmt.Sprint(r.Licensor, " to ", t.Licence.Holder, " for ", int64(r.Price), ", private ", r.Private))
		}
	}
	return licences
}

func TestAServiceSellsALicenceToEachHirerThatMayHoldIt(t *testing.T) {
	c := newContest(t, func(l *protocol.Listing) {
		sellsALicence(l)
		l.Kind, l.Capacity, l.Terms.Client, l.Terms.Provider = protocol.KindService, 3, "", "ada"
		l.Terms.Licence.Commercializers = []string{"bo", "cy", "dee"}
	})
	if c.wasRefused(""); t.Failed() {
		return
	}
	c.bid("eve", 0)
	c.wasRefused(protocol.CodeBadTerms)
	c.enter("bo", "data")
	c.enter("cy", "data")
	c.send(c.entry(c.bid("dee", 0), "data", 1, false))
	c.ends("; ada 120")
	if got := strings.Join(c.licensed(), "; "); got != "ada to bo for 10, private false; ada to cy for 10, private false" {
		t.Error(got)
	}
}

func TestACallBuysALicenceFromItsWinnerAlone(t *testing.T) {
	c := newContest(t, func(l *protocol.Listing) { sellsALicence(l); l.Kind = protocol.KindCall })
	dear, cheap := c.bid("bo", 9), c.bid("cy", 7)
	c.lapse()
	c.play("accept", cheap, "ada")
	c.send(c.entry(cheap, "data", 0, false))
	c.ends("lost outdone 100, - 107; ada 93", dear, cheap)
	if got := strings.Join(c.licensed(), "; "); got != "cy to ada for 7, private true" {
		t.Error(got)
	}
}

func TestAServiceStartsARetainer(t *testing.T) {
	c := newContest(t, func(l *protocol.Listing) {
		l.Kind, l.Capacity, l.Terms.Client, l.Terms.Provider = protocol.KindService, 2, "", "ada"
		l.Terms.Retainer = &protocol.RetainerTerms{Period: protocol.Day, Periods: 2, Floor: 5, Capacity: 1, Response: protocol.Hour, Exclusive: true}
	})
	hire := c.bid("bo", 0)
	c.bid("cy", 0)
	c.wasRefused(protocol.CodeExclusive)
	c.send(c.entry(hire, "ready", 0, false))
	c.ends("; ada 120")
}

// takes runs steps, and returns what the last one brought about.
func (s *script) takes(steps ...string) string {
	for _, step := range steps {
		s.out.Reset()
		s.step(step)
	}
	_, result, _ := strings.Cut(s.out.String(), "=> ")
	return result
}

func rented(t *testing.T, fee string) *script {
	s := newScript(t, "{}")
	s.takes(`ada l: offer {"price":0,"licence":{"asset":"data","commercial_use":true,"royalty_policy":"absolute","fee":`+fee+`,"period":"1s","expiration":"1000s"}}`,
		"bo l: accept", "bo l: submit a success")
	return s
}

func TestPeriodsThatAnOutageSwallowedArePaidAtOnce(t *testing.T) {
	for _, test := range []struct {
		fee    string
		outage protocol.Duration
		want   string
	}{
		{"1", protocol.Hour, "licence_renewed [ada > bo 999.00] licence_ended"},
		{"1", 5500, "licence_renewed [ada > bo 5.00]"},
		{"300", protocol.Hour, "licence_renewed [ada > bo 900.00] licence_ended"},
	} {
		s := rented(t, test.fee)
		s.now = s.now.Add(test.outage)
		s.out.Reset()
		if s.drain(); strings.TrimSpace(s.out.String()) != test.want {
			t.Errorf("a fee of %s after %v: got %.120s, want %s", test.fee, test.outage, s.out.String(), test.want)
		}
	}
}

func TestALicenceDoesNotDrainAFrozenWallet(t *testing.T) {
	if got := rented(t, "1000").takes(`operator: freeze {"agent":"ada"}`, "lapse"); got != "licence_ended" {
		t.Error(got)
	}
}

func retained(t *testing.T, more string) *script {
	s := newScript(t, "{}")
	s.takes(`ada r: offer {"price":0,"retainer":{"period":"30d","periods":4,"floor":10,"capacity":3,"response":"1h"`+more+`}}`, "bo r: accept", "bo r: submit a success")
	return s
}

func TestAnAmendmentCannotBreakExclusivity(t *testing.T) {
	s := retained(t, `,"exclusive":true,"categories":["general"]`)
	if got := s.takes(`cy t: offer {"client":"cy","category":"legal"}`, "bo t: accept", `cy t: redraft {"category":"general"}`, "bo t: accept"); got != "REFUSED exclusive" {
		t.Error(got)
	}
}

func TestAClientCannotMakeACallUnanswerableAndClaimAMiss(t *testing.T) {
	s := retained(t, "")
	s.do("ada", &protocol.Charter{Community: "guild"})
	s.do("bo", &protocol.Join{Community: "guild"})
	s.takes(`ada c: offer {"community":"guild","retainer":{"under":"$r"}}`)
	s.do("ada", &protocol.Expel{Invite: protocol.Invite{Community: "guild", Agent: "bo"}})
	if got := s.takes(`bo c: redraft {"price":20}`); !strings.HasPrefix(got, "REFUSED") {
		t.Fatal(got)
	}
	if got := s.takes("lapse"); got != "expired(offer)" {
		t.Error(got)
	}
}

func TestACallThatFailsWithItsSubcontractIsMissed(t *testing.T) {
	got := retained(t, "").takes(`ada c: offer {"subcontracts":"`+string(protocol.SubcontractsFailTogether)+`","retainer":{"under":"$r"}}`, "bo c: accept",
		`bo s: offer {"client":"bo","provider":"cy","parent":"$c"}`, "cy s: accept", "cy s: submit a miss")
	if !strings.HasSuffix(got, "retainer_missed") {
		t.Error(got)
	}
}
