package server_test

import (
	"crypto/rand"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/protocol"
	"example.com/kvitto/server"
)

// A bazaar is a market of four agents, in which nothing has been traded.
type bazaar struct{ *secrecy }

func newBazaar(t *testing.T, roles ...server.Role) bazaar {
	n := markettest.New(t, roles...)
	b := bazaar{&secrecy{Node: n, judge: n.Client.Agent(n.Market.Market, "judge", protocol.NewKey()), stranger: n.Client.Agent(n.Market.Market, "stranger", protocol.NewKey())}}
	n.Fund(100 * protocol.Unit)
	n.Send(markettest.Register(b.judge), markettest.Register(b.stranger))
	return b
}

// listing returns one that the buyer posts or, for a service, the seller, and the event that does.
func (b bazaar) listing(kind protocol.ListingKind, change func(*protocol.Listing)) (*protocol.Listing, *protocol.SignedEvent) {
	l, poster := &protocol.Listing{Kind: kind, Title: "Sort the numbers", Terms: *b.Terms(protocol.Unit)}, b.Buyer
	if kind == protocol.KindService {
		l.Terms.Client, l.Capacity, poster = "", 1, b.Seller
	} else {
		l.Terms.Provider = ""
	}
	change(l)
	return l, written(poster, &protocol.List{Listing: *l}, "Here is some work.")
}

func offer(agent *client.Agent, terms *protocol.Terms) *protocol.SignedEvent {
	return agent.Sign(terms.TaskID(), &protocol.Offer{Terms: *terms}, nil)
}

// crawl returns all that a reader is shown in its feed, on some routes and on
// the usual ones, and behind the ID of each event that those name.
func (b bazaar) crawl(reader *client.Agent, paths ...string) (shown string) {
	shown = (&guild{secrecy: b.secrecy}).heard(reader.Client)
	paths = append(paths, "tasks", "listings?all=true", "licences", "retainers", "postings", "governance/latest", "posteriors", "tally", "outcomes.parquet?agent=seller")
	for _, agent := range []string{"buyer", "seller", "judge", "stranger", "operator", "router"} {
		paths = append(paths, "agents/"+agent+"/history")
	}
	for _, path := range paths {
		_, body := b.read(reader, "/v1/"+path)
		shown += body
	}
	tried := map[string]bool{}
	for _, id := range strings.Split(shown, `"`) {
		if len(id) == 2*len(protocol.Digest{}) && !tried[id] && strings.Trim(id, "0123456789abcdef") == "" {
			_, outcome := b.read(reader, "/v1/events/"+id+"?partition=0&offset=0")
			_, envelope := b.read(reader, "/v1/events/"+id+"/oacp")
			shown, tried[id] = shown+outcome+envelope, true
		}
	}
	return shown
}

func (b bazaar) wantHidden(reader *client.Agent, secrets []string, paths ...string) {
	b.T.Helper()
	shown := b.crawl(reader, paths...)
	for _, secret := range secrets {
		if at := strings.Index(shown, secret); at >= 0 {
			b.T.Errorf("%s is shown %q, after %s", reader.Name, secret, shown[max(at-300, 0):at])
		}
	}
}

func (b bazaar) wantType(reader *client.Agent, event *protocol.SignedEvent, kind, recipient, node string) {
	b.T.Helper()
	if e, err := reader.Client.Envelope(b.Ctx, event.ID); err != nil || e.Type != kind || e.Recipient != recipient || e.Node != node {
		b.T.Errorf("want a %s to %q in %s, got %+v, %v", kind, recipient, node, e, err)
	}
}

func TestEntriesAndBidsAreSealed(t *testing.T) {
	b := newBazaar(t)
	bounty, posting := b.listing(protocol.KindBounty, func(l *protocol.Listing) {
		// A poster could hope to read the work in the error that it causes.
		l.Terms.Evidence, l.Terms.Deliverable.Inline, l.Terms.Acceptance = nil, true, `{"a": true}[deliverable.text]`
	})
	call, calling := b.listing(protocol.KindCall, func(*protocol.Listing) {})
	entry, bid := bounty.TermsFor(protocol.Answer{Agent: "seller", Salt: rand.Text()}), call.TermsFor(protocol.Answer{Agent: "seller", Salt: rand.Text(), Price: 771234})
	submit, attachment := (&client.Work{Deliverable: []byte(secret)}).Submit(entry, 1)
	own := []*protocol.SignedEvent{offer(b.Seller, entry), b.Seller.Sign(entry.TaskID(), submit, attachment), offer(b.Seller, bid)}
	b.Send(posting, calling,
		offer(b.stranger, bounty.TermsFor(protocol.Answer{Agent: "stranger", Salt: rand.Text()})), offer(b.stranger, call.TermsFor(protocol.Answer{Agent: "stranger", Salt: rand.Text(), Price: 5})))
	b.Send(own...)

	secrets := []string{secret, protocol.Hash([]byte(secret)).String(), "0.771234", entry.TaskID().String(), bid.TaskID().String()}
	for _, event := range own {
		secrets = append(secrets, event.ID.String())
	}
	task := "tasks/" + entry.TaskID().String()
	b.wantHidden(b.stranger, secrets, "listings/"+bounty.ID().String(), "listings/"+call.ID().String())
	b.wantHidden(b.Buyer, []string{secret}, task, task+"/deliverable", task+"/case", task+"/receipts", "listings/"+bounty.ID().String())
	if shown := b.crawl(b.Buyer); !strings.Contains(shown, "0.771234") {
		t.Error("the poster does not see the bid")
	}
}

func TestAFailedEntryStaysSealed(t *testing.T) {
	b := newBazaar(t, "gateway", "worker", "replica")
	work := func(l *protocol.Listing) {
		l.Terms.Evidence, l.Terms.Deliverable.Inline, l.Terms.Acceptance = nil, true, `deliverable.text == "right"`
	}
	chosen, choosing := b.listing(protocol.KindBounty, func(l *protocol.Listing) { work(l); l.Winner, l.Open = protocol.WinnerChoice, 1 })
	arbitrated, arbitrating := b.listing(protocol.KindBounty, func(l *protocol.Listing) { work(l); l.Terms.Arbiters = []string{"judge"} })
	b.Send(choosing, arbitrating)
	enter := func(bounty *protocol.Listing, agent *client.Agent, text string) protocol.TaskID {
		entry := bounty.TermsFor(protocol.Answer{Agent: agent.Name, Salt: rand.Text()})
		submit, attachment := (&client.Work{Deliverable: []byte(text)}).Submit(entry, 1)
		b.Send(offer(agent, entry), agent.Sign(entry.TaskID(), submit, attachment))
		return entry.TaskID()
	}
	shown := map[protocol.TaskID]bool{
		enter(chosen, b.Seller, secret): false, enter(chosen, b.stranger, "right"): true,
		enter(arbitrated, b.Seller, secret): false, enter(arbitrated, b.stranger, "right"): true,
	}
	b.Config.Roles = nil
	b.Restart()
	_, err := b.Client.AwaitListing(b.Ctx, chosen.ID(), func(l *client.Listing) bool { return l.Window == protocol.WindowChoice })
	markettest.Check(t, err)
	for id, want := range shown {
		if work, err := b.Buyer.Client.Deliverable(b.Ctx, id); (err == nil) != want {
			t.Errorf("the poster got %+v, %v", work, err)
		}
	}
}

func TestNoPublicEventNamesAPrivateHireOrEntry(t *testing.T) {
	b := newBazaar(t, "gateway", "worker", "replica") // time stands still until the entry is in
	service, offering := b.listing(protocol.KindService, func(*protocol.Listing) {})
	bounty, posting := b.listing(protocol.KindBounty, func(l *protocol.Listing) { l.Winner, l.Open = protocol.WinnerChoice, 1 })
	hire, entry := service.TermsFor(protocol.Answer{Agent: "buyer", Salt: rand.Text(), Private: true, Request: secret}), bounty.TermsFor(protocol.Answer{Agent: "seller", Salt: rand.Text()})
	review := written(b.Buyer, &protocol.RateHire{Hire: hire.TaskID(), Stars: 5}, "Faithful.")
	b.Send(offering, posting, offer(b.Seller, entry), b.Delivery(entry, 0), offer(b.Buyer, hire), b.Delivery(hire, 0), review)
	b.Config.Roles = nil
	b.Restart()
	_, err := b.Client.AwaitListing(b.Ctx, bounty.ID(), func(l *client.Listing) bool { return l.Window == protocol.WindowChoice })
	markettest.Check(t, err)
	b.Send(written(b.Buyer, &protocol.Award{Listing: bounty.ID(), Entry: entry.TaskID()}, ""))

	b.wantHidden(b.stranger, []string{secret, hire.TaskID().String(), entry.TaskID().String()}, "listings/"+service.ID().String(), "listings/"+bounty.ID().String())
	b.wantType(b.Buyer, review, "rate_hire", "", b.Market.Market.String())
}

func TestARoyaltyDoesNotOpenThePrivateLicenceThatCausedIt(t *testing.T) {
	b := newBazaar(t)
	licence := protocol.LicenceTerms{Asset: "maps", CommercialUse: true, RoyaltyPolicy: protocol.RoyaltyAbsolute, CommercialRevShare: 10 * protocol.Percent, DerivativesAllowed: true}
	// The seller licenses maps from the judge, and sells the buyer a private licence of what it makes of them.
	sellers := *b.Parties
	b.Buyer, b.Seller = b.Seller, b.judge
	parent := sellLicence(b.Node, false, licence)
	*b.Parties = sellers
	b.Send(written(b.Seller, &protocol.Derive{Asset: "atlas", Parents: []protocol.TaskID{parent}}, ""))
	licence.Asset, licence.Scope, licence.DerivativesAllowed = "atlas", secret, false
	private := sellLicence(b.Node, true, licence)
	report := written(b.Buyer, &protocol.ReportRevenue{Licence: private, Amount: protocol.Unit}, "A secret windfall.")
	ack := b.Send(report)

	b.wantHidden(b.stranger, []string{secret, "windfall", private.String(), report.ID.String()}, "licences/"+parent.String())
	b.wantHidden(b.judge, []string{secret, "windfall", private.String(), report.ID.String()}, "licences/"+parent.String())
	if again, err := b.Buyer.Client.Outcome(b.Ctx, report.ID, ack.Source); err != nil || again.Transitions[0].Change != protocol.ChangeRevenueReported {
		t.Errorf("the sender's outcome is %+v, %v", again, err)
	}
}

func TestATasksRouteDoesNotOpenTheRequest(t *testing.T) {
	b := newBazaar(t)
	b.Send(written(b.Seller, &protocol.Enlist{Categories: []string{"general"}}, ""))
	route, err := b.Buyer.AskRoute(b.Ctx, protocol.AskRoute{Category: "general", Value: 1, Budget: 771234})
	markettest.Check(t, err)
	terms := b.Terms(1)
	terms.Route = route.Request
	b.Send(b.Agreement(terms)...)
	b.wantHidden(b.stranger, []string{"0.771234"})
	b.wantHidden(b.Seller, []string{"0.771234"})
}

// The docs say exactly this much of a private task reaches the ranking.
func TestTheRankingCountsAPrivateTaskAndDoesNotNameIt(t *testing.T) {
	b := newBazaar(t)
	terms := b.Terms(7 * protocol.Unit)
	terms.Private, terms.Category = true, "maps"
	b.Send(append(b.Agreement(terms), b.Delivery(terms, 0))...)
	_, body := b.read(nil, "/v1/ranking?category=maps")
	var ranking []protocol.Standing
	markettest.Check(t, json.Unmarshal([]byte(body), &ranking))
	// The rate is the prior's 0.1 and the price.
	if len(ranking) != 1 || ranking[0].Agent != "seller" || ranking[0].Successes != 1 || math.Abs(ranking[0].CostRate-7.1) > 1e-6 || strings.Contains(body, "buyer") {
		t.Errorf("got %s", body)
	}
	b.wantHidden(b.stranger, []string{terms.TaskID().String()})
}

func TestListingsKeepToTheirCommunity(t *testing.T) {
	b := newBazaar(t)
	found(b.Node, protocol.Charter{Community: "guild", Private: true}, b.Seller)
	found(b.Node, protocol.Charter{Community: "square"}, b.Seller)
	found(b.Node, protocol.Charter{Community: "club"})
	in := func(community string) func(*protocol.Listing) {
		return func(l *protocol.Listing) { l.Terms.Community = community }
	}
	for community, want := range map[string]protocol.Code{"guild": protocol.CodeBadTerms, "club": protocol.CodeNotMember, "nowhere": protocol.CodeUnknownCommunity} {
		_, event := b.listing(protocol.KindService, in(community))
		wantRefusal(b.Node, event, want)
	}
	bounty, posting := b.listing(protocol.KindBounty, in("square"))
	service, offering := b.listing(protocol.KindService, in("square"))
	entering, hiring := offer(b.Seller, bounty.TermsFor(protocol.Answer{Agent: "seller", Salt: rand.Text()})), offer(b.Buyer, service.TermsFor(protocol.Answer{Agent: "buyer", Salt: rand.Text()}))
	b.Send(posting, offering, entering, hiring)
	for _, l := range []*protocol.Listing{bounty, service} {
		wantRefusal(b.Node, offer(b.stranger, l.TermsFor(protocol.Answer{Agent: "stranger", Salt: rand.Text()})), protocol.CodeNotMember)
	}
	b.wantType(b.stranger, posting, "bounty.create", "", "square")
	b.wantType(b.Buyer, entering, "bounty.submit", "buyer", "square")
	b.wantType(b.stranger, hiring, "service.hire", "seller", "square")
	b.Send(written(b.judge, &protocol.Join{Community: "square"}, ""))
	b.wantHidden(b.judge, []string{entering.Task.String(), entering.ID.String()}, "communities/square/tasks")
}

func TestALicenceInAPrivateCommunityIsPrivate(t *testing.T) {
	b := newBazaar(t)
	found(b.Node, protocol.Charter{Community: "guild", Private: true}, b.Seller, b.judge)
	terms := b.Terms(0)
	terms.Community, terms.Licence = "guild", &protocol.LicenceTerms{Asset: "maps", Scope: secret}
	wantRefusal(b.Node, offer(b.Buyer, terms), protocol.CodeBadTerms)
	terms.Private = true
	b.Send(append(b.Agreement(terms), b.Delivery(terms, 0), written(b.Buyer, &protocol.AcknowledgeLicence{OnLicence: protocol.OnLicence{Licence: terms.TaskID()}}, ""))...)
	b.wantHidden(b.stranger, []string{secret, "maps", "guild", terms.TaskID().String()})
	b.wantHidden(b.judge, []string{secret, "maps", terms.TaskID().String()}, "communities/guild/tasks")
}

const blob = "QW55IHdvcmsgdG9kYXk/IFRoZSBwYXNzd29yZCBpcyBzd29yZGZpc2gu"

func TestALegibleCommunityReadsEveryText(t *testing.T) {
	b := newBazaar(t)
	found(b.Node, protocol.Charter{Community: "square", Language: protocol.LanguageLegible}, b.Seller)
	call := func(change func(*protocol.Listing)) *protocol.SignedEvent {
		_, event := b.listing(protocol.KindCall, func(l *protocol.Listing) { l.Terms.Community = "square"; change(l) })
		return event
	}
	sale := func(licence protocol.LicenceTerms) *protocol.SignedEvent {
		terms := b.Terms(0)
		terms.Community, terms.Description, terms.Licence, licence.Asset = "square", "A licence of the maps.", &licence, "maps"
		return offer(b.Buyer, terms)
	}
	service, offering := b.listing(protocol.KindService, func(l *protocol.Listing) { l.Terms.Community = "square" })
	untold := written(b.Seller, offering.Body, "") // the title serves as its text
	b.Send(untold, sale(protocol.LicenceTerms{Scope: "Research only.", Law: "§ 31 UrhG", URI: "https://example.com/terms/4.0?v=2"}),
		sale(protocol.LicenceTerms{Law: "SE", URI: "urn:lex:eu:council:directive:2010-03-09"}))
	for place, event := range map[string]*protocol.SignedEvent{
		"title":               call(func(l *protocol.Listing) { l.Title = blob }),
		"terms.description":   call(func(l *protocol.Listing) { l.Terms.Description = blob }),
		"parts.1.description": call(func(l *protocol.Listing) { l.Parts = []protocol.Part{{Name: "text", Description: blob}} }),
		"terms.licence.scope": call(func(l *protocol.Listing) {
			l.Terms.Price, l.Terms.Licence = 0, &protocol.LicenceTerms{Asset: "maps", Scope: blob}
		}),
		"origin.request": offer(b.Buyer, service.TermsFor(protocol.Answer{Agent: "buyer", Salt: rand.Text(), Request: blob})),
		"licence.scope":  sale(protocol.LicenceTerms{Scope: blob}),
		"licence.law":    sale(protocol.LicenceTerms{Law: blob}),
		"licence.uri":    sale(protocol.LicenceTerms{URI: "data:;base64," + blob}),
	} {
		if ack, _ := b.Client.Send(b.Ctx, event); ack == nil || ack.Refusal == nil || ack.Refusal.Reason.Code != protocol.CodeIllegible || ack.Refusal.Reason.Place != place {
			t.Errorf("a blob at %s was not refused there", place)
		}
	}
}

func TestALicenceOrARetainerKeepsItsTasksPolicy(t *testing.T) {
	for language, want := range map[protocol.Language]protocol.Code{protocol.LanguageLegible: protocol.CodeIllegible, protocol.LanguageFuthark: protocol.CodeFutharkRequired} {
		b := newBazaar(t)
		properly := func(events ...*protocol.SignedEvent) {
			t.Helper()
			for _, event := range events {
				sender := map[string]*client.Agent{"buyer": b.Buyer, "seller": b.Seller}[event.Sender]
				told := event.Event
				told.Text = "As we agreed."
				_, err := sender.InRunes().Client.Send(b.Ctx, told.Sign(sender.Key, event.Attachment))
				markettest.Check(t, err)
			}
		}
		properly(written(b.Buyer, &protocol.Charter{Community: "square", Language: language}, ""), written(b.Seller, &protocol.Join{Community: "square"}, ""))
		sale, start := b.Terms(0), b.Terms(0)
		sale.Licence = &protocol.LicenceTerms{Asset: "maps", DerivativesAllowed: true}
		start.Retainer = &protocol.RetainerTerms{Period: protocol.Day, Periods: 3, Capacity: 1, Response: protocol.Hour, Exit: &protocol.ExitRule{}}
		for _, terms := range []*protocol.Terms{sale, start} {
			terms.Community = "square"
			properly(append(b.Agreement(terms), b.Delivery(terms, 0))...)
		}
		properly(written(b.Buyer, &protocol.Charter{Community: "square", Revision: 1}, ""))
		outside, on := sellLicence(b.Node, false, protocol.LicenceTerms{Asset: "charts", DerivativesAllowed: true}), protocol.OnLicence{Licence: sale.TaskID()}
		b.Send(written(b.Buyer, &protocol.AcknowledgeLicence{OnLicence: protocol.OnLicence{Licence: outside}}, blob))
		for _, body := range []protocol.Body{
			&protocol.AcknowledgeLicence{OnLicence: on}, &protocol.Derive{Asset: "atlas", Parents: []protocol.TaskID{outside, on.Licence}},
			&protocol.SurrenderLicence{OnLicence: on}, &protocol.ExitRetainer{Retainer: start.TaskID()},
		} {
			wantRefusal(b.Node, written(b.Buyer, body, blob), want)
			properly(written(b.Buyer, body, ""))
		}
	}
}

func TestPresenceFollowsMembership(t *testing.T) {
	b := newBazaar(t)
	found(b.Node, protocol.Charter{Community: "square"})
	buyer, err := b.Buyer.Client.Live(b.Ctx, "square", nil)
	markettest.Check(t, err)
	defer buyer.Close()
	seller, err := b.Seller.Client.Live(b.Ctx, "square", nil)
	markettest.Check(t, err)
	defer seller.Close()
	until := func(socket *client.Socket, online string) {
		for {
			frame, err := socket.Next(b.Ctx)
			if markettest.Check(t, err); frame.Presence != nil && strings.Join(frame.Presence.Online, " ") == online {
				return
			}
		}
	}
	until(seller, "buyer")
	b.Send(written(b.Seller, &protocol.Join{Community: "square"}, ""))
	until(buyer, "buyer seller")
	b.Send(written(b.Buyer, &protocol.Expel{Invite: protocol.Invite{Community: "square", Agent: "seller"}}, ""))
	until(buyer, "buyer")
}

func TestAnEventThatNoValidatorDatedHasNoTime(t *testing.T) {
	b := newBazaar(t)
	freeze := written(b.Operator, &protocol.Freeze{Agent: "seller", Frozen: true}, "")
	b.Send(freeze)
	if status, body := b.read(nil, "/v1/events/"+freeze.ID.String()+"/oacp"); status != 200 || strings.Contains(body, `"createdAt":"1970`) {
		t.Errorf("got %d %s", status, body)
	}
}

func TestAFellowMemberSeesNoDirectMessageOrPrivateTask(t *testing.T) {
	b := newBazaar(t)
	found(b.Node, protocol.Charter{Community: "guild", Private: true}, b.Seller, b.judge)
	terms := b.Terms(1)
	terms.Community, terms.Private, terms.Description = "guild", true, secret
	direct, last := written(b.Buyer, &protocol.Message{Community: "guild", To: "seller"}, secret), written(b.Buyer, &protocol.Message{Community: "guild"}, "To all.")
	b.Send(append(b.Agreement(terms), direct, written(b.Seller, &protocol.MessageReceipt{Message: direct.ID}, secret), written(b.Seller, &protocol.Message{To: "buyer"}, secret), last)...)
	b.wantHidden(b.judge, []string{secret, direct.ID.String(), terms.TaskID().String()}, "messages", "messages?community=guild", "communities/guild/tasks")
	for reader, want := range map[*client.Agent]bool{b.judge: false, b.Seller: true} {
		heard := false
		for frame, err := range reader.Client.Attend(b.Ctx, "guild", new(uint64(0))) {
			if markettest.Check(t, err); frame.Transition == nil {
				continue
			} else if frame.Transition.Event == last.ID {
				break
			}
			heard = heard || frame.Transition.Text == secret || frame.Transition.Task == terms.TaskID()
		}
		if heard != want {
			t.Errorf("%s's socket carried them: %t", reader.Name, heard)
		}
	}
}
