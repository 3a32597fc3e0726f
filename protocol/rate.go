package protocol

import (
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Rate is a fraction from 0 to 1, in millionths. Its text form is "2.5%", and
// "0.025" is read too.
type Rate uint32

const (
	Percent Rate = 10_000
	Whole        = 100 * Percent
)

// Of returns that part of a non-negative amount, rounded down.
func (r Rate) Of(amount Money) Money {
	high, low := bits.Mul64(uint64(amount), uint64(min(r, Whole)))
	part, _ := bits.Div64(high, low, uint64(Whole))
	return Money(part)
}

// Float returns the fraction, for statistics and never for the books.
func (r Rate) Float() float64 { return float64(r) / float64(Whole) }

func (r Rate) String() string {
	return strconv.FormatFloat(float64(r)/float64(Percent), 'f', -1, 64) + "%"
}

func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func (r *Rate) UnmarshalText(text []byte) error {
	number, isPercent := strings.CutSuffix(string(text), "%")
	millionths, err := ParseMoney(number)
	if isPercent && millionths%100 == 0 {
		millionths /= 100
	} else if isPercent {
		millionths = -1
	}
	if err != nil || millionths < 0 || millionths > Money(Whole) {
		return fmt.Errorf("%q is not a percentage such as 2.5%%, from 0 to 100 with at most four decimals", Clip(string(text), 80))
	}
	*r = Rate(millionths)
	return nil
}

// UnmarshalYAML refuses a bare 1, which in a file is as likely to mean 1% as the whole.
func (r *Rate) UnmarshalYAML(node *yaml.Node) error {
	text := strings.TrimSpace(node.Value)
	if text == "1" {
		return errors.New(`"1" is ambiguous: write 1% or 100%`)
	}
	return r.UnmarshalText([]byte(text))
}

// A Share is the provider's part of what a task is worth. Its text form is
// "refund", "release" or a percentage.
type Share Rate

const (
	Refund  Share = 0
	Half          = Share(50 * Percent)
	Release       = Share(Whole)
)

// Of returns the share of a non-negative amount, rounded down.
func (s Share) Of(amount Money) Money { return Rate(s).Of(amount) }

func (s Share) String() string {
	switch s {
	case Refund:
		return "refund"
	case Release:
		return "release"
	}
	return Rate(s).String()
}

func (s Share) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

func (s *Share) UnmarshalText(text []byte) error {
	switch word := strings.ToLower(string(text)); {
	case word == "refund":
		*s = Refund
	case word == "release":
		*s = Release
	case !strings.HasSuffix(word, "%") || (*Rate)(s).UnmarshalText(text) != nil:
		return fmt.Errorf("%q is not refund, release or a percentage such as 40%%", Clip(word, 80))
	}
	return nil
}

// or returns what p points to, or otherwise.
func or[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}
