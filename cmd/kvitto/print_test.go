package main

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"

	"example.com/kvitto/protocol"
)

func TestFactsArePrintedWithoutHTMLEscapes(t *testing.T) {
	facts, err := json.Marshal(map[string]map[string]string{"run": {"command": `a <b >c && echo \u003e`}})
	if err != nil {
		t.Fatal(err)
	}
	var verdict protocol.Verdict
	verdict.Facts = facts
	var printed strings.Builder
	out := console{out: bufio.NewWriter(&printed)}
	out.verdict("file", &verdict)
	if err, want := out.flush(), `run.command: "a <b >c && echo \\u003e"`; err != nil || !strings.Contains(printed.String(), want) {
		t.Errorf("got %q, %v; want %s", printed.String(), err, want)
	}
}
