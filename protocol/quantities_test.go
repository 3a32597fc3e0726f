package protocol

import (
	"strings"
	"testing"
)

func TestAShareOrAPeriodWithTwoReadingsIsRefused(t *testing.T) {
	for _, text := range []string{
		"licence: {asset: a, commercial_use: true, royalty_policy: absolute, commercial_rev_share: 1}",
		"licence: {asset: a, expiration: 12M}",
		"retainer: {period: 1 M, periods: 3, floor: 10, capacity: 1, response: 1h}",
	} {
		if _, err := ParseTerms([]byte(anyDeliverable + text)); err == nil || !strings.Contains(err.Error(), "ambiguous") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestDurationsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]Duration{"1m": Minute, "1H30M": 90 * Minute, "7D": 7 * Day, "1 day": Day, "365 Days": 365 * Day} {
		if got := Duration(0); got.UnmarshalText([]byte(text)) != nil || got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func keepsItsValue[T comparable, P interface {
	*T
	MarshalText() ([]byte, error)
	UnmarshalText([]byte) error
}](t *testing.T, text string) {
	var read, again T
	if P(&read).UnmarshalText([]byte(text)) != nil {
		return
	}
	written, _ := P(&read).MarshalText()
	if err := P(&again).UnmarshalText(written); err != nil || again != read {
		t.Errorf("%q is written as %s, which reads as %v: %v", text, written, again, err)
	}
}

// FuzzQuantities covers what a bid's flags, and the amounts in terms, are read with.
func FuzzQuantities(f *testing.F) {
	for _, text := range []string{"$1,200.50", "1,20", "2.5%", "release", "1h30m", "30 days"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		keepsItsValue[Money](t, text)
		keepsItsValue[Rate](t, text)
		keepsItsValue[Share](t, text)
		keepsItsValue[Duration](t, text)
	})
}
