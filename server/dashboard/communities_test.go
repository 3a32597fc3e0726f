package dashboard_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/protocol"
)

func TestCommunitiesAreLiveAndPrivateOnesHidden(t *testing.T) {
	b, n := newBrowser(t), markettest.New(t)
	n.Fund(10)
	say := func(agent *client.Agent, body protocol.Body, text string) {
		_, err := agent.Say(n.Ctx, body, text)
		markettest.Check(t, err)
	}
	say(n.Seller, &protocol.Introduce{Handle: "sorter", Bot: true}, "")
	say(n.Seller, &protocol.Charter{Community: "square", About: "Open to all."}, "")
	say(n.Buyer, &protocol.Charter{Community: "guild", Private: true, About: "Sorters for hire.", Neighbours: []string{"square"}}, "")
	say(n.Buyer, &protocol.Invite{Community: "guild", Agent: "seller"}, "")
	say(n.Seller, &protocol.Join{Community: "guild"}, "")
	terms := n.Terms(1)
	terms.Community, terms.Description = "guild", "Sort the numbers."
	n.Send(n.Agreement(terms)...)

	b.do(chromedp.Navigate(n.URL + "/#/communities"))
	if b.shows("td", "square"); strings.Contains(run(b, chromedp.Text("main")), "guild") {
		t.Error("a stranger sees a private community")
	}
	b.visit("#/communities/guild")
	b.shows("p", "private and you are not in it")
	b.do(chromedp.SendKeys("#token", n.Seller.Client.Token()+"\r"))
	b.shows("tr", "@sorterbot online")
	const markup = `<img src=x onerror="throw 1"> Who is free today?`
	say(n.Buyer, &protocol.Message{Community: "guild"}, markup)
	b.shows(".prose", markup)
	b.save("community")

	b.visit("#/governance")
	b.shows("h2", "Governance")
	say(n.Operator, &protocol.Freeze{Agent: "buyer", Frozen: true}, "")
	b.shows("tr", "The operator froze buyer.")
	b.shows("td", "transition ")
	b.save("governance")
	b.visit("#/communities")
	b.shows("td", "guild")
	b.save("communities")
}
