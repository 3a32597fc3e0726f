package bpe_test

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"example.com/kvitto/protocol/futhark/bpe"
)

func TestTrainAndCount(t *testing.T) {
	table := bpe.Train([][]byte{[]byte("aaaa"), []byte("abab"), []byte("ab"), []byte("aaaa")}, 1000)
	var file strings.Builder
	if err := table.Write(&file); err != nil || !strings.HasPrefix(file.String(), "AA== 0\n") || !strings.HasSuffix(file.String(), "/w== 255\nYWE= 256\nYWI= 257\nYWFhYQ== 258\n") {
		t.Errorf("want aa, ab and aaaa, got %s, %v", file.String(), err)
	}
	for text, want := range map[string]int{"": 0, "x": 1, "aaaa": 1, "aaaaa": 2, "aab": 2, "ababx": 3} {
		if got := table.Count([]byte(text)); got != want {
			t.Errorf("%q is %d tokens, want %d", text, got, want)
		}
	}
}

// merged counts tokens the slow way, by merging the leftmost pair of the lowest rank until none is left.
func merged(ranks map[string]int, text string) int {
	if _, whole := ranks[text]; whole {
		return 1
	}
	parts := make([]string, len(text))
	for i := range parts {
		parts[i] = text[i : i+1]
	}
	for {
		best, lowest := -1, len(ranks)
		for i := range len(parts) - 1 {
			if rank, known := ranks[parts[i]+parts[i+1]]; known && rank < lowest {
				best, lowest = i, rank
			}
		}
		if best < 0 {
			return len(parts)
		}
		parts = slices.Replace(parts, best, best+2, parts[best]+parts[best+1])
	}
}

func FuzzCount(f *testing.F) {
	f.Add("ᚱᛁᚼᛅᚱᛁᚱᛁᚱᛁᚼᛅ", "ᚼᛅᚱᛁᚱᛁᚠ")
	f.Add("aaaaaaaababab", "aaaaabab")
	f.Fuzz(func(t *testing.T, traffic, text string) {
		table, file, ranks := bpe.Train([][]byte{[]byte(traffic)}, 300), new(strings.Builder), map[string]int{}
		if err := table.Write(file); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(file.String()) {
			token, err := base64.StdEncoding.DecodeString(strings.Fields(line)[0])
			if _, twice := ranks[string(token)]; err != nil || twice {
				t.Fatalf("line %q: %v", line, err)
			}
			ranks[string(token)] = len(ranks)
		}
		text = text[:min(len(text), 200)]
		if got, want := table.Count([]byte(text)), merged(ranks, text); got != want {
			t.Errorf("got %d tokens, want %d", got, want)
		}
	})
}
