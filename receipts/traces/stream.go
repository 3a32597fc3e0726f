package traces

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/kvitto/protocol"
)

// maxValueBytes bounds the one thing that must fit in memory: a single string.
const maxValueBytes = 64 << 20

// errEnough ends a walk that has found what it came for.
var errEnough = errors.New("enough was read")

// A stream walks the JSON in a file once, and digests the records that it decodes.
type stream struct {
	*jsontext.Decoder
	ctx  context.Context
	file *os.File
	text io.Reader

	// The decoder asks for more only when it has used all it was given, so only
	// the last chunk can reach past the end of a record.
	chunk, unhashed []byte
	given           int64
	hashing         bool
	hash            hash.Hash
	sum             protocol.Digest
}

func openStream(ctx context.Context, path string) (*stream, error) {
	// Opening a pipe would wait for its writer.
	info, err := os.Stat(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	// The buffer fits the file, since a comparison opens thousands of small ones.
	buffered := bufio.NewReaderSize(file, int(min(info.Size()/2, 64<<10)))
	s := &stream{ctx: ctx, file: file, text: textOf(buffered), hash: sha256.New()}
	// Tools print any bytes, and of a name that is written twice the last counts, as in the agents' languages.
	s.Decoder = jsontext.NewDecoder(s, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return s, nil
}

func textOf(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

func (s *stream) close() { _ = s.file.Close() }

// Read feeds the decoder.
func (s *stream) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	if s.given-s.InputOffset() > maxValueBytes {
		return 0, protocol.Reasonf(protocol.CodeLimit, "one value in a trace has at most %d bytes", maxValueBytes)
	}
	s.hashUpTo(s.given)
	n, err := s.text.Read(p)
	s.chunk = append(s.chunk[:0], p[:n]...)
	s.unhashed, s.given = s.chunk, s.given+int64(n)
	return n, err
}

func (s *stream) hashUpTo(offset int64) {
	n := max(len(s.unhashed)-int(s.given-offset), 0)
	if s.hashing {
		s.hash.Write(s.unhashed[:n])
	}
	s.unhashed = s.unhashed[n:]
}

// decode reads the next value into v.
func (s *stream) decode(v any) error { return json.UnmarshalDecode(s.Decoder, v) }

// record is decode, and leaves the digest of the value's bytes in s.sum.
func (s *stream) record(v any) error {
	s.hashUpTo(s.InputOffset())
	s.hash.Reset()
	s.hashing = true
	err := s.decode(v)
	s.hashUpTo(s.InputOffset())
	s.hash.Sum(s.sum[:0])
	s.hashing = false
	return err
}

// fields reads an object. It decodes a member into its target, or calls the
// target if that is a func() error, and skips the members that have none.
func (s *stream) fields(targets map[string]any) error {
	return members(s.Decoder, func(name []byte) error {
		switch target := targets[string(name)].(type) {
		case nil:
			return s.SkipValue()
		case func() error:
			return target()
		default:
			return s.decode(target)
		}
	})
}

// each returns a target that calls read for each element of an array.
func (s *stream) each(read func() error) func() error {
	return func() error { return elements(s.Decoder, read) }
}

// members calls read for each member of an object, and skips any other value.
// The name is valid until the next read.
func members(d *jsontext.Decoder, read func(name []byte) error) error {
	return within(d, '{', '}', func() error {
		name, err := d.ReadValue()
		if err != nil {
			return err
		}
		return read(unquote(name))
	})
}

// elements calls read for each element of an array, and skips any other value.
func elements(d *jsontext.Decoder, read func() error) error { return within(d, '[', ']', read) }

func within(d *jsontext.Decoder, opening, closing jsontext.Kind, read func() error) error {
	if d.PeekKind() != opening {
		return d.SkipValue()
	}
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() != closing {
		err = read()
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	return err
}

// values calls read for each value in the file: the one of a document, each of
// JSON Lines, or each in an outer array. If a last line follows whole values and
// does not end, it was cut off, and its number is returned instead of an error.
func (s *stream) values(read func() error) (cutLine int, err error) {
	for whole := 0; ; whole++ {
		start := s.InputOffset()
		switch s.PeekKind() {
		case '{':
			err = read()
		case '[':
			err = elements(s.Decoder, read)
		default:
			if _, err = s.ReadToken(); errors.Is(err, io.EOF) {
				return 0, nil
			} else if err == nil {
				line, _ := s.locate(start)
				return 0, fmt.Errorf("line %d: expected a JSON object", line)
			}
		}
		switch {
		case err == nil:
			continue
		case errors.Is(err, errEnough):
			return 0, nil
		}
		syntax, damaged := errors.AsType[*jsontext.SyntacticError](err)
		if !damaged {
			return 0, s.explain(err)
		}
		first, isLast := s.locate(start)
		if isLast && whole > 0 && (errors.Is(err, io.ErrUnexpectedEOF) || !s.closesAfter(syntax.ByteOffset)) {
			return first, nil
		}
		line, _ := s.locate(syntax.ByteOffset - 1) // the bad byte may be a line's end
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return 0, fmt.Errorf("the file is cut off: the JSON that starts on line %d does not end", first)
		}
		if line > first && whole > 0 {
			return 0, fmt.Errorf("the JSON that starts on line %d is damaged: line %d: %w", first, line, syntax.Err)
		}
		return 0, fmt.Errorf("line %d: the JSON is damaged: %w", line, syntax.Err)
	}
}

// explain places an error in JSON that is well formed.
func (s *stream) explain(err error) error {
	if reason, ok := errors.AsType[*protocol.Reason](err); ok {
		return reason
	}
	if s.ctx.Err() != nil {
		return s.ctx.Err()
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	line, _ := s.locate(meaning.ByteOffset)
	if meaning.Err == nil {
		meaning.Err = errors.New("the value is of the wrong type")
	}
	return fmt.Errorf("line %d: %s: %w", line, meaning.JSONPointer, meaning.Err)
}

// again reads the text from its start, to look into an error.
func (s *stream) again() *bufio.Reader {
	return bufio.NewReader(textOf(io.NewSectionReader(s.file, 0, 1<<62)))
}

// closesAfter reports whether a closing brace follows an offset.
func (s *stream) closesAfter(offset int64) bool {
	r := s.again()
	_, err := r.Discard(int(offset))
	for c := byte(0); err == nil && c != '}'; {
		c, err = r.ReadByte()
	}
	return err == nil
}

// locate returns the line of the first byte from an offset on that is not
// blank, and whether only blanks follow that line. A crash may leave zeros.
func (s *stream) locate(offset int64) (line int, isLast bool) {
	r := s.again()
	for at, current := int64(0), 1; ; at++ {
		c, err := r.ReadByte()
		switch {
		case err != nil && line == 0:
			return current, true
		case err != nil:
			return line, true
		case c == '\n':
			current++
		case at < offset || c == ' ' || c == '\t' || c == '\r' || c == 0:
		case line == 0:
			line = current
		case line != current:
			return line, false
		}
	}
}
