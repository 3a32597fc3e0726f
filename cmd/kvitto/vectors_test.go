package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/internal/vectors"
	"example.com/kvitto/protocol"
)

// wantVerdicts runs kvitto verify on some input, and checks its lines and exit status.
func wantVerdicts(t *testing.T, input []byte, args []string, want ...protocol.Result) {
	t.Helper()
	cmd := exec.Command("kvitto", append([]string{"--json", "verify"}, args...)...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
	out, err := cmd.Output()
	var got []protocol.Result
	for line := range bytes.Lines(out) {
		var v protocol.Verdict
		markettest.Check(t, json.Unmarshal(line, &v))
		if got = append(got, v.Result); v.Reasons == nil || (len(v.Reasons) == 0) != (v.Result == protocol.Pass) {
			t.Errorf("reasons are a list, and empty for a pass alone: %s", line)
		}
	}
	status := 0
	if slices.ContainsFunc(want, func(r protocol.Result) bool { return r != protocol.Pass }) {
		status = 1
	}
	if !slices.Equal(got, want) || statusOf(err) != status {
		t.Errorf("%v: got %v and exit status %d, want %v and %d\n%s", args, got, statusOf(err), want, status, out)
	}
}

// twin changes the last digit of the first match.
func twin(t *testing.T, text []byte, pattern string) []byte {
	t.Helper()
	match := regexp.MustCompile(pattern).FindIndex(text)
	if match == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	altered, at := bytes.Clone(text), bytes.LastIndexAny(text[:match[1]], "0123456789")
	altered[at] ^= 1
	return altered
}

// eachCase visits the folders of a format's vectors.
func eachCase(t *testing.T, format string, visit func(t *testing.T, dir string, about map[string]any, read func(string) []byte)) {
	cases, _ := filepath.Glob(vectors.Path(t, format, "*", "case.json"))
	if len(cases) == 0 {
		t.Fatal("found no cases")
	}
	for _, path := range cases {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			read := func(file string) []byte { return vectors.Read(t, format, filepath.Base(dir), file) }
			var about map[string]any
			if err := json.Unmarshal(read("case.json"), &about); err != nil || about["expect"] != "valid" {
				t.Fatalf("the case is %v: %v", about, err)
			}
			visit(t, dir, about, read)
		})
	}
}

func TestRisc0Vectors(t *testing.T) {
	const pass, invalid = protocol.Pass, protocol.Invalid
	eachCase(t, "risc0", func(t *testing.T, dir string, about map[string]any, read func(string) []byte) {
		version := about["version"].(string)
		wantVerdicts(t, nil, []string{"risc0", filepath.Join(dir, "receipt.json")}, protocol.Unsupported) // every vector has the forgeable circuit
		receipt, allowed := read("receipt.json"), []string{"risc0", "--allow-version", version, "-"}
		var stream []byte
		for _, field := range []string{"seal", "image_id", "journal"} {
			stream = append(stream, twin(t, receipt, fmt.Sprintf(`%q: ?"0x\w+`, field))...)
		}
		wantVerdicts(t, append(stream, receipt...), allowed, invalid, invalid, invalid, pass)
		if native, err := os.ReadFile(filepath.Join(dir, "native_receipt.json")); err == nil {
			wantVerdicts(t, append(twin(t, native, `"seal":\[(\d+,){20}`), native...), allowed, invalid, pass)
		}
	})
}

func TestSnarkjsVectors(t *testing.T) {
	eachCase(t, "snarkjs", func(t *testing.T, dir string, about map[string]any, read func(string) []byte) {
		key := []string{"snarkjs", "--key", filepath.Join(dir, "verification_key.json")}
		apart := slices.Concat(key, []string{"--public", filepath.Join(dir, "public.json"), "-"})
		proof, public := read("proof.json"), read("public.json")
		if !strings.HasSuffix(about["format"].(string), "groth16") {
			wantVerdicts(t, proof, apart, protocol.Unsupported)
			return
		}
		altered := twin(t, proof, `"\d{20,}`)
		wantVerdicts(t, proof, apart, protocol.Pass)
		wantVerdicts(t, altered, apart, protocol.Invalid)
		otherPublic := []byte(`["1"]`)
		if bytes.Contains(public, []byte(`"`)) {
			otherPublic = twin(t, public, `"\d+`)
		}
		var lines bytes.Buffer
		for _, pair := range [][2][]byte{{altered, public}, {proof, public}, {proof, otherPublic}} {
			markettest.Check(t, json.NewEncoder(&lines).Encode(map[string]json.RawMessage{"proof": pair[0], "publicSignals": pair[1]}))
		}
		wantVerdicts(t, lines.Bytes(), append(key, "-"), protocol.Invalid, protocol.Pass, protocol.Invalid)
	})
}
