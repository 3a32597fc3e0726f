package oacp_test

import (
	"encoding/json"
	"testing"

	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/oacp"
)

// Whatever a gateway answers, the only words that pass as the sender's are those that it signed.
func FuzzFollow(f *testing.F) {
	key, start := protocol.NewKey(), oacp.Head{Market: protocol.MarketID{1}, Sender: "ada"}
	event := protocol.Event{Body: &protocol.Message{To: "bo"}}
	event.Market, event.Sender, event.Key, event.Text, event.Expires = start.Market, start.Sender, key.Public(), "Hello.", 1
	envelope, err := oacp.Wrap(event.Sign(key, nil), &protocol.Transition{})
	if err != nil {
		f.Fatal(err)
	}
	page := oacp.Page{Head: start}
	page.Entries = []oacp.Entry{page.Head.Extend(oacp.Leaf(envelope.ID))}
	page.Entries[0].Event = envelope
	seed, err := json.Marshal(page)
	if head := start; err != nil || head.Follow(&page, nil) != nil {
		f.Fatalf("the true page is refused: %v", err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, answer []byte) {
		var page oacp.Page
		if head := start; json.Unmarshal(answer, &page) != nil || head.Follow(&page, nil) != nil {
			return
		}
		for _, entry := range page.Entries {
			if e := entry.Event; e != nil && (e.Content != "Hello." || e.Recipient != "bo" || e.Type != "dm") {
				t.Errorf("%+v passed", e)
			}
		}
	})
}
