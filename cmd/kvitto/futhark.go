package main

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/futhark"
	"example.com/kvitto/protocol/futhark/bpe"
)

type futharkCmd struct {
	Encode futharkEncodeCmd `cmd:"" help:"Write bytes in the 16 runes."`
	Decode futharkDecodeCmd `cmd:"" help:"Read runes back into bytes."`
	BPE    futharkBPECmd    `cmd:"" name:"bpe" help:"Train a merge table on runic traffic, and report the tokens saved."`
}

type conversion struct {
	Out  string `default:"-" placeholder:"FILE" help:"Where to write (standard output)."`
	File string `arg:"" default:"-" help:"What to read (standard input)."`
}

// readWithin reads a file, or refuses one that is over a limit.
func readWithin(path string, limit int) ([]byte, error) {
	data, err := readUpTo(path, int64(limit))
	if len(data) > limit {
		return nil, protocol.Reasonf(protocol.CodeLimit, "%s is over the limit of %d MiB", path, limit>>20)
	}
	return data, err
}

// readRunes is readWithin for text, which Windows may have saved as UTF-16.
func readRunes(path string, limit int) ([]byte, error) {
	text, err := readWithin(path, limit)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}

type (
	futharkEncodeCmd struct{ conversion }
	futharkDecodeCmd struct{ conversion }
)

func (c *futharkEncodeCmd) Run(out *console) error {
	data, err := readWithin(c.File, protocol.MaxSubmissionBytes)
	if err != nil {
		return err
	}
	return out.writeFile(c.Out, append(futhark.Encode(data), '\n'))
}

func (c *futharkDecodeCmd) Run(out *console) error {
	text, err := readRunes(c.File, (futhark.Growth+1)*protocol.MaxSubmissionBytes) // with room for line breaks
	if err != nil {
		return err
	}
	data, err := futhark.Decode(text)
	if err != nil {
		return err
	}
	return out.writeFile(c.Out, data)
}

type futharkBPECmd struct {
	Out  string `placeholder:"FILE" help:"Where to write the table, in tiktoken's format."`
	Size int    `default:"4096" placeholder:"N" help:"Most tokens in the table, the 256 bytes included (${default})."`
	File string `arg:"" default:"-" help:"Events in runes, one on a line (standard input)."`
}

// heldOut is how often an event is kept from training, to measure on.
const heldOut = 5

// savings compare tokens with one for each byte, which is what a table without merges needs.
type savings struct {
	Size     int     `json:"size"`
	Trained  int     `json:"trained_on"`
	Measured int     `json:"measured_on"`
	Runes    int     `json:"runes"`
	Before   int     `json:"tokens_before"`
	After    int     `json:"tokens_after"`
	Saved    float64 `json:"saved"`
}

func (c *futharkBPECmd) Run(out *console) error {
	if c.Size <= bpe.Bytes {
		return fmt.Errorf("--size must be over %d", bpe.Bytes)
	}
	training, measuring, err := readTraffic(c.File)
	if err != nil {
		return err
	}
	table := bpe.Train(training, c.Size)
	s := savings{Size: table.Len(), Trained: len(training), Measured: len(measuring)}
	for _, text := range measuring {
		s.Runes, s.Before, s.After = s.Runes+utf8.RuneCount(text), s.Before+len(text), s.After+table.Count(text)
	}
	s.Saved = 1 - float64(s.After)/float64(s.Before)
	if c.Out != "" {
		if err := out.stream(c.Out, table.Write); err != nil || c.Out == "-" {
			return err
		}
	}
	out.result(s, func() {
		out.linef("Trained %d tokens on %s, and measured on %d held out.", s.Size, count(s.Trained, "event"), s.Measured)
		out.linef("%d runes take %d tokens with the table, and %d byte by byte: %.1f%% saved.", s.Runes, s.After, s.Before, 100*s.Saved)
	})
	return nil
}

func readTraffic(path string) (training, measuring [][]byte, _ error) {
	text, err := readRunes(path, protocol.MaxSubmissionBytes)
	if err != nil {
		return nil, nil, err
	}
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		switch event, err := futhark.Decode([]byte(line)); {
		case err != nil:
			return nil, nil, fmt.Errorf("line %d: %w", i+1, err)
		case len(event) == 0:
		case (len(training)+len(measuring))%heldOut == 1:
			measuring = append(measuring, futhark.Encode(event))
		default:
			training = append(training, futhark.Encode(event))
		}
	}
	if len(measuring) == 0 {
		return nil, nil, errors.New("give at least two events, one on a line: some are held out to measure on")
	}
	return training, measuring, nil
}
