package protocol

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Time counts milliseconds since 1970 UTC. Its text form is RFC 3339.
type Time int64

// MaxTime is far enough before the year 10000, where RFC 3339 ends, that any
// window can be added to it.
const MaxTime Time = 250_000_000_000_000

// TimeOf converts t.
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// Std converts t back.
func (t Time) Std() time.Time { return time.UnixMilli(int64(t)).UTC() }

// Add returns the time d after t.
func (t Time) Add(d Duration) Time { return t + Time(d) }

func (t Time) String() string { return t.Std().Format("2006-01-02T15:04:05.000Z") }

func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	*t = TimeOf(parsed)
	return err
}

// A Duration counts milliseconds. Its text form is "90s", "1h30m" or "7d".
type Duration int64

const (
	Second Duration = 1000
	Minute          = 60 * Second
	Hour            = 60 * Minute
	Day             = 24 * Hour

	// MaxWindow is the longest that any window lasts.
	MaxWindow = 3650 * Day
)

// Std converts d.
func (d Duration) Std() time.Duration { return time.Duration(d) * time.Millisecond }

func (d Duration) String() string {
	if d > 0 && d%Day == 0 {
		return fmt.Sprintf("%dd", d/Day)
	}
	return d.Std().String()
}

func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d *Duration) UnmarshalText(text []byte) error {
	compact := strings.ReplaceAll(string(text), " ", "")
	unit := strings.TrimLeft(compact, "0123456789")
	if count, err := strconv.ParseUint(compact[:len(compact)-len(unit)], 10, 16); err == nil {
		if unit == "M" {
			return fmt.Errorf("%q is ambiguous: write %dm for minutes, or months as days, such as %dd", compact, count, 30*count)
		}
		if slices.Contains([]string{"d", "day", "days"}, strings.ToLower(unit)) {
			*d = Duration(count) * Day
			return nil
		}
	}
	parsed, err := time.ParseDuration(strings.ToLower(compact))
	if err != nil || parsed%time.Millisecond != 0 {
		return fmt.Errorf("%q is not a duration such as 90s, 1h30m or 7d", Clip(string(text), 80))
	}
	*d = Duration(parsed.Milliseconds())
	return nil
}
