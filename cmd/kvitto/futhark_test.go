package main

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestTrafficIsReadAsEditorsSaveIt(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("ᚱᛁ\r\nᚼᛅ\r\n")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "traffic.txt")
	for _, text := range []string{"ᚱᛁ\nᚼᛅ", "ᚱᛁ\rᚼᛅ\r", "\uFEFFᚱᛁ \r\n\r\nᚼᛅ\r\n", wide} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		training, measuring, err := readTraffic(path)
		if err != nil || len(training) != 1 || string(training[0]) != "ᚱᛁ" || string(measuring[0]) != "ᚼᛅ" {
			t.Errorf("%q: got %s and %s, %v", text, training, measuring, err)
		}
	}
}
