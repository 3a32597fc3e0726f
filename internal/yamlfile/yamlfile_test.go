package yamlfile

import (
	"reflect"
	"strings"
	"testing"
)

type sample struct {
	Name   string            `json:"full_name,omitempty"`
	Count  *uint8            `json:"count"`
	Ready  bool              `json:"ready"`
	Words  []string          `json:"words"`
	Nested map[string]sample `json:"nested"`
}

func TestDecode(t *testing.T) {
	var got sample
	lines, err := Decode([]byte("Full-Name: &a 007\ncount: 0\nready: true\nwords: [*a, no, '!x', !!str 1]\nnested:\n  Key:\n    words: null\n"), &got)
	want := sample{"007", new(uint8), true, []string{"007", "no", "!x", "1"}, map[string]sample{"Key": {}}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if lines.Find("nested.Key.count") != 6 || lines.Find("words.2") != 4 || lines.Find("absent") != 0 {
		t.Errorf("lines %v", lines)
	}
}

func TestMistakes(t *testing.T) {
	long := strings.Repeat("a", 100_000)
	for text, want := range map[string]string{
		"# nothing":                     "empty",
		"count: 1\n---\ncount: 2":       "more than one document",
		"count: 1\nCount: 2":            "line 2: \"Count\" is given twice",
		"\ncuont: 1":                    "line 2: unknown field",
		"count: 1.5":                    "whole number",
		"count: 256":                    "whole number",
		`count: "256"`:                  "whole number",
		`count: "1.5"`:                  "whole number",
		"```yaml\ncount: 1\n```":        "line 1 is a code fence",
		"nested:\n\tx: {}":              "line 2 is indented with a tab",
		"count:\u00a01":                 "line 1 has a no-break space",
		"nested:\n\u00a0\u00a0count: 1": "line 2 has a no-break space",
		"ready: maybe":                  "true or false",
		"words: a":                      "expected a list",
		"words:\n# - a":                 "expected a list",
		"full_name: [a]":                "single value",
		"full_name: ! a":                "quotes",
		"\r\nfull_name: !a b":           "quotes",
		"\ufefffull_name: ! a":          "quotes",
		"nested: {[a]: {}}":             "name",
		"nested: &a {x: {nested: *a}}":  "too large",
		"words: [&a " + long + strings.Repeat(", *a", 1000) + "]":                  "too large",
		"nested:\n ? " + long + "\n : words: [" + strings.Repeat("a,", 1000) + "]": "too large",
	} {
		if _, err := Decode([]byte(text), new(sample)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %.100v, want %q", text, err, want)
		}
	}
}

func TestQuotedIntegersAreDecimal(t *testing.T) {
	for _, text := range []string{`count: "10"`, `count: ' 010'`, "{\n\t\"count\": \"10\"\n}"} {
		var got sample
		if _, err := Decode([]byte(text), &got); err != nil || *got.Count != 10 {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestTabsInJSONAreNotBlamed(t *testing.T) {
	if _, err := Decode([]byte("{\n\t\"cuont\": 1\n}"), new(sample)); err == nil || strings.Contains(err.Error(), "tab") {
		t.Errorf("got %v", err)
	}
}
