package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/kvitto/protocol"
	"example.com/kvitto/reputation"
)

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// short is enough of an ID to tell it from the others on a screen.
func short(id fmt.Stringer) string { return id.String()[:8] }

func costOf(v *protocol.Verdict) string {
	if v.Cost == nil {
		return "-"
	}
	return v.Cost.String()
}

// causeOf returns a verdict's first reason in a few words.
func causeOf(v *protocol.Verdict) string {
	if len(v.Reasons) == 0 {
		return ""
	}
	return strings.TrimSuffix(fmt.Sprintf("%s at %s", v.Reasons[0].Code, v.Reasons[0].Place), " at ")
}

// unescapeHTML undoes what json.Marshal does for web pages. The first pair steps over escaped backslashes.
var unescapeHTML = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// verdict prints a verdict with its grounds.
func (c *console) verdict(subject string, v *protocol.Verdict) {
	c.linef("%s  %s", v.Result, subject)
	for _, reason := range v.Reasons {
		c.linef("  %v", &reason)
	}
	var facts map[string]map[string]json.RawMessage
	_ = json.Unmarshal(v.Facts, &facts) // a verdict on broken evidence has none
	for _, label := range slices.Sorted(maps.Keys(facts)) {
		for _, name := range slices.Sorted(maps.Keys(facts[label])) {
			c.linef("  %s.%s: %s", label, name, unescapeHTML.Replace(string(facts[label][name])))
		}
	}
	if v.Cost != nil {
		c.linef("  cost: %v", v.Cost)
	}
	if v.Assurance != "" {
		c.linef("  assurance: %s", v.Assurance)
	}
	if len(v.Checked) > 0 {
		c.linef("  checked: %s", strings.Join(v.Checked, "; "))
	}
	if len(v.NotChecked) > 0 {
		c.linef("  not checked: %s", strings.Join(v.NotChecked, "; "))
	}
}

func (c *console) ranking(standings []protocol.Standing) {
	list(c, standings, "AGENT\tSUCCEEDED\tSUCCESS\tCOST\tSUCCESSES PER $", func(s protocol.Standing) []any {
		words := reputation.InWords(s)
		return []any{s.Agent, fmt.Sprintf("%d of %d", s.Successes, s.Attempts), words.Success, words.Cost, words.Density}
	})
}

// story prints transitions in plain words.
func (c *console) story(transitions []protocol.Transition) {
	for _, t := range transitions {
		for _, line := range t.Lines() {
			c.linef("%s", line)
		}
	}
}
