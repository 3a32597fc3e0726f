package risc0

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/kvitto/internal/vectors"
	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/evidence"
	"example.com/kvitto/verifiers/internal/formattest"
	"example.com/kvitto/verifiers/internal/zkvm"
)

func verify(trust protocol.Trust, item evidence.Item) evidence.Finding {
	return New().Verify(trust, []evidence.Item{item})[0]
}

func allVersions() (trust protocol.Trust) {
	for _, name := range Versions() {
		trust.AllowVersions = append(trust.AllowVersions, protocol.VersionException(Name, name))
	}
	return trust
}

func readVector[T any](t testing.TB, elements ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal(vectors.Read(t, append([]string{"risc0"}, elements...)...), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// receiptFiles returns the folder and name of every receipt among the vectors.
func receiptFiles(t testing.TB) (files [][2]string) {
	paths, err := filepath.Glob(vectors.Path(t, "risc0", "*", "*receipt.json"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no receipts: %v", err)
	}
	for _, path := range paths {
		files = append(files, [2]string{filepath.Base(filepath.Dir(path)), filepath.Base(path)})
	}
	return files
}

func TestConstantsAreThePublishedOnes(t *testing.T) {
	published := readVector[struct{ Versions []map[string]string }](t, "params", "versions.json").Versions
	// The selector is a hash over the verifying key, so it vouches for that too.
	for _, p := range published {
		v, reason := findVersion(zkvm.Constant(p["selector"][2:]))
		if reason != nil {
			t.Fatal(reason)
		}
		if got, want := fmt.Sprintf("%s 0x%v 0x%x\n", v.name, v.controlRoot, v.controlID), fmt.Sprintln(p["version"], p["control_root"], p["bn254_control_id"]); got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	}
}

// The digest is the one that the crate risc0-zkvm 3.1.0 tests its own parameters against.
func TestOnlyTheRepairedCircuitIsAcceptedByDefault(t *testing.T) {
	var accepted []string
	for _, v := range versions() {
		if v.objection == "" {
			accepted = append(accepted, fmt.Sprint(v.name, " ", v.parameters, " ", v.key.prepared().Forgeable()))
		}
	}
	if want := "3.1 e71e6620a834f4d8dc1998476b865a9a6437a14474f9442cf8664f9ec22a5eee false"; !slices.Equal(accepted, []string{want}) {
		t.Errorf("got %v", accepted)
	}
}

func TestVectorsAndTheirTwins(t *testing.T) {
	for _, file := range receiptFiles(t) {
		t.Run(file[0]+"/"+file[1], func(t *testing.T) {
			data := vectors.Read(t, "risc0", file[0], file[1])
			version := readVector[map[string]string](t, file[0], "case.json")["version"]
			fields := readVector[map[string]string](t, file[0], "receipt.json")

			byDefault, exceptions := "unsupported: unsupported_version at version", []string{"risc0/" + version}
			others := allVersions()
			others.AllowVersions = slices.DeleteFunc(others.AllowVersions, func(e string) bool { return e == "risc0/"+version })
			for _, trust := range []protocol.Trust{{}, others} {
				if got := formattest.Summary(t, verify(trust, evidence.Item{Data: data})); got != byDefault {
					t.Errorf("under %v: got %s, want %s", trust, got, byDefault)
				}
			}

			// The original goes last, so that it must pass among its twins.
			var items []evidence.Item
			for _, twin := range formattest.Twins(t, data) {
				items = append(items, evidence.Item{Data: twin})
			}
			if seal := fields["seal"]; file[1] == "receipt.json" {
				for i := range len(seal)/2 - 1 {
					altered := zkvm.Constant(seal[2:])
					altered[i] ^= 1 << (i % 8)
					items = append(items, evidence.Item{Data: formattest.Replace(t, data, seal, fmt.Sprintf("0x%x", altered))})
				}
				for _, other := range versions() {
					if other.name != version {
						items = append(items, evidence.Item{Data: formattest.Replace(t, data, seal[:10], fmt.Sprintf("0x%x", other.parameters[:selectorSize]))})
					}
				}
			}
			findings := New().Verify(allVersions(), append(items, evidence.Item{Data: data}))
			for i, item := range items {
				if formattest.Summary(t, findings[i]) == "pass" {
					t.Errorf("a twin passed: %s", item.Data)
				}
			}
			original, journal := findings[len(items)], zkvm.Constant(fields["journal"][2:])
			facts := map[string]any{"version": version, "image_id": fields["image_id"][2:], "journal": journal, "output": journal}
			if !reflect.DeepEqual(original.Facts, facts) || !slices.Equal(original.Exceptions, exceptions) {
				t.Errorf("got %+v, want the facts %v and the exceptions %v", original, facts, exceptions)
			}
		})
	}
}

func TestPinsAndTaskBinding(t *testing.T) {
	data := vectors.Read(t, "risc0", "v3.0-simple", "receipt.json")
	fields := readVector[map[string]string](t, "v3.0-simple", "receipt.json")
	image, statement := protocol.Digest(zkvm.Constant(fields["image_id"][2:])), fields["journal"]
	journal := zkvm.Constant(statement[2:])
	named, other := &evidence.Task{ID: protocol.TaskID(journal)}, &evidence.Task{ID: protocol.TaskID(journal)}
	other.ID[19]++
	type want = protocol.Requirement
	for _, c := range []struct {
		name                string
		want                want
		task                *evidence.Task
		summary             string
		checked, notChecked string
		output              []byte
	}{
		{"unpinned", want{}, nil, "pass", "proof", "image ID: not compared, journal: not compared", journal},
		{"pinned", want{Program: image, Statement: statement}, nil, "pass", "image ID, journal, proof", "", journal},
		{"its task", want{Program: image}, named, "pass", "image ID, task, proof", "journal: not compared", journal[20:]},
		{"fixed statement", want{Program: image, Statement: statement[2:]}, other, "pass", "image ID, journal, proof", "", journal},
		{"another task", want{Program: image}, other, "invalid: wrong_task at journal", "", "proof", nil},
		{"another image", want{Program: protocol.Digest{1}}, named, "invalid: wrong_program at image ID", "", "proof", nil},
		{"start of the journal", want{Statement: statement[:42]}, named, "invalid: wrong_output at journal", "", "proof", nil},
		{"empty statement", want{Statement: "0x"}, nil, "invalid: wrong_output at journal", "", "proof", nil},
		{"broken statement", want{Statement: statement + "z"}, nil, "invalid: wrong_output at journal", "", "proof", nil},
	} {
		f := verify(allVersions(), evidence.Item{Data: data, Want: c.want, Task: c.task})
		output, _ := f.Facts["output"].([]byte)
		if formattest.Summary(t, f) != c.summary || !bytes.Equal(output, c.output) ||
			strings.Join(f.Checked, ", ") != c.checked || strings.Join(f.NotChecked, ", ") != c.notChecked {
			t.Errorf("%s: got %+v", c.name, f)
		}
	}
}

func hexReceipt(seal string) string {
	return fmt.Sprintf(`{"seal":%q,"image_id":"%v","journal":"0x"}`, seal, protocol.Digest{1})
}

var refusals = []struct{ data, want, mentions string }{
	{hexReceipt("0xffffffff00"), "unsupported: unsupported_format at seal", "fake seal"},
	{hexReceipt("0x242f9d5b00"), "unsupported: unsupported_format at seal", "set-inclusion"},
	{hexReceipt("0x01020304"), "unsupported: unsupported_version at version", "RISC Zero 3.1 are"},
	{hexReceipt("0x9f39696c"), "unsupported: unsupported_version at version", "GHSA-g3qg-6746-3mg9"},
	{`{"inner":{"Fake":{"claim":{}}},"journal":{"bytes":[]}}`, "unsupported: unsupported_format at inner", "fake receipt"},
	{`{"inner":{"Succinct":{"seal":[70000]}},"journal":{"bytes":[]}}`, "unsupported: unsupported_format at inner", "STARK"},
	{`{"inner":{"Composite":{"segments":[]}},"journal":{"bytes":[]}}`, "unsupported: unsupported_format at inner", "RISC Zero 3.1 are"},
	{hexReceipt("0xe71e6620" + strings.Repeat("00", 256)), "invalid: bad_point at proof.a", "infinity"},
	{hexReceipt("0xe71e6620" + strings.Repeat("ff", 256)), "invalid: bad_point at proof.a", "modulus"},
	{hexReceipt("0xe71e6620" + strings.Repeat("00", 255)), "invalid: malformed at proof", "256 bytes"},
	{hexReceipt("0xe71e6620" + strings.Repeat("00", 257)), "invalid: malformed at proof", "256 bytes"},
	{hexReceipt("0x73c4"), "invalid: malformed at seal", ""},
	{hexReceipt("seal"), "invalid: malformed at seal", ""},
	{`{"seal":"0xe71e6620","image_id":"0x01","journal":""}`, "invalid: malformed at receipt/image_id", ""},
	{`{"seal":"0xe71e6620","inner":{}}`, "invalid: malformed at receipt", "mixes"},
	{`{"journal":"01","Journal":"02"}`, "invalid: malformed at receipt/Journal", "twice"},
	{`{"journal":{"bytes":[1],"Bytes":[2]}}`, "invalid: malformed at receipt/journal/Bytes", "twice"},
	{"\ufeff" + hexReceipt("0x9f39696c"), "unsupported: unsupported_version at version", "2.0"},
	{`{"inner":{}}`, "invalid: malformed at inner", ""},
	{`{}`, "invalid: malformed at receipt", ""},
	{``, "invalid: malformed at receipt", ""},
	{`{"x":` + strings.Repeat("[", 64) + strings.Repeat("]", 64) + `}`, "invalid: limit_exceeded at receipt", "64"},
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals {
		f := verify(protocol.Trust{}, evidence.Item{Data: []byte(c.data)})
		if got := formattest.Summary(t, f); got != c.want || !strings.Contains(f.Reasons[0].Detail, c.mentions) {
			t.Errorf("%.70s: got %s %v, want %s with %q", c.data, got, f.Reasons, c.want, c.mentions)
		}
	}
}

func TestNativeClaims(t *testing.T) {
	data := vectors.Read(t, "risc0", "v1.2-solana-native-json", "native_receipt.json")
	r, reason := readReceipt(data)
	if reason != nil {
		t.Fatal(reason)
	}
	// prune gives a field only a digest, and moves its value to an unknown name.
	prune := func(field string, digest protocol.Digest) [2]string {
		var list []string
		for word := range slices.Chunk(digest[:], 4) {
			list = append(list, fmt.Sprint(uint32(word[0])|uint32(word[1])<<8|uint32(word[2])<<16|uint32(word[3])<<24))
		}
		return [2]string{`"` + field + `":{"Value"`, `"` + field + `":{"Pruned":[` + strings.Join(list, ",") + `],"unknown"`}
	}
	journal, wrong := protocol.Hash(r.journal), protocol.Digest{1}
	for _, c := range []struct {
		edit [2]string
		want string
	}{
		{prune("pre", r.imageID), "pass"},
		{prune("post", haltedState), "pass"},
		{prune("output", outputDigest(journal)), "pass"},
		{prune("journal", journal), "pass"},
		{prune("assumptions", protocol.Digest{}), "pass"},
		{[2]string{`"input":{"Pruned":[0,0,0,0,0,0,0,0]}`, `"input":{"Value":null}`}, "pass"},
		{[2]string{`{"Halted":0}`, "{ \"Halted\": 0\n}"}, "pass"},
		{prune("pre", wrong), "invalid: proof_failed at proof"},
		{prune("post", wrong), "invalid: wrong_output at claim.post"},
		{prune("output", wrong), "invalid: wrong_output at claim.output"},
		{prune("journal", wrong), "invalid: wrong_output at claim.output"},
		{prune("assumptions", wrong), "invalid: wrong_output at claim.output"},
		{prune("claim", claimDigest(r.imageID, r.journal)), "unsupported: unsupported_format at claim"},
		{[2]string{`"assumptions":{"Value":[]}`, `"assumptions":{"Value":[{}]}`}, "invalid: wrong_output at claim.output"},
		{[2]string{`{"Halted":0}`, `{"Paused":0}`}, "invalid: wrong_output at claim.exit_code"},
		{[2]string{`{"Halted":0}`, `"SystemSplit"`}, "invalid: wrong_output at claim.exit_code"},
		{[2]string{`"pre":`, `"unknown":`}, "invalid: malformed at claim"},
		{[2]string{`"seal":[`, `"seal":[256,`}, "invalid: malformed at receipt/inner/Groth16/seal/0"},
		{[2]string{`"merkle_root":[0,`, `"merkle_root":[0,0,`}, "invalid: malformed at receipt/inner/Groth16/claim/Value/post/Value/merkle_root"},
	} {
		item := evidence.Item{Data: formattest.Replace(t, data, c.edit[0], c.edit[1])}
		if got := formattest.Summary(t, verify(allVersions(), item)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.edit[1], got, c.want)
		}
	}
}

func TestCheckRequirement(t *testing.T) {
	image := protocol.Digest{1}
	for _, c := range []struct {
		requirement protocol.Requirement
		ok          bool
	}{
		{protocol.Requirement{Program: image}, true},
		{protocol.Requirement{Program: image, Statement: "0x01ff"}, true},
		{protocol.Requirement{Statement: "01"}, false},
		{protocol.Requirement{Program: image, Statement: "hello"}, false},
		{protocol.Requirement{Program: image, Signers: []protocol.PublicKey{{1}}}, false},
		{protocol.Requirement{Program: image, Assurance: protocol.AssuranceSelf}, false},
		{protocol.Requirement{Program: image, Disclosure: protocol.DisclosureFull}, false},
	} {
		if err := New().CheckRequirement(c.requirement); (err == nil) != c.ok {
			t.Errorf("%+v: got %v", c.requirement, err)
		}
	}
}

// A mutated receipt may pass only by saying what one of the seeds says.
func FuzzReceipt(f *testing.F) {
	trust, proved := allVersions(), map[string]bool{}
	for _, file := range receiptFiles(f) {
		data := vectors.Read(f, "risc0", file[0], file[1])
		proved[fmt.Sprint(verify(trust, evidence.Item{Data: data}).Facts)] = true
		f.Add(data)
	}
	for _, c := range refusals {
		f.Add([]byte(c.data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		finding := verify(trust, evidence.Item{Data: data})
		if formattest.Summary(t, finding) == "pass" && !proved[fmt.Sprint(finding.Facts)] {
			t.Errorf("passed with new facts: %v", finding.Facts)
		}
	})
}
