package bench

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/kvitto/bench/proofs"
	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/internal/vectors"
	"example.com/kvitto/internal/yamlfile"
	"example.com/kvitto/protocol"
	"example.com/kvitto/receipts"
	"example.com/kvitto/server"
	"example.com/kvitto/verifiers"
	"example.com/kvitto/verifiers/attestation"
	"example.com/kvitto/verifiers/gnark"
	"example.com/kvitto/verifiers/groth16"
	"example.com/kvitto/verifiers/standard"
	"example.com/kvitto/verifiers/tdx"
)

// A pile is sound evidence of one format, with what each interface needs to judge it.
type pile struct {
	items [][]byte
	key   []byte
	// want is a requirement as a query, and flags say the same on the command line.
	want  url.Values
	flags string
	// files are those that the flags name, beside the key's file "key".
	files map[string][]byte
	// apart means that a file holds one item.
	apart bool
}

func receiptPile(steps int, level protocol.Disclosure) func(*testing.B, int) pile {
	return func(b *testing.B, count int) pile {
		items := make([][]byte, count)
		spread(count, func(i int) {
			receipt, err := Receipt(receipts.HeaderOf(fmt.Sprint(i)), protocol.NewKey(), steps)
			if err == nil {
				receipt, err = receipt.Disclose(level)
			}
			if err != nil {
				panic(err)
			}
			items[i] = receipt.Bytes()
		})
		return pile{items: items}
	}
}

func snarkjsPile(b *testing.B, count int) pile {
	prover, err := proofs.Setup(groth16.BN254)
	markettest.Check(b, err)
	made, err := prover.Many(count)
	markettest.Check(b, err)
	return pile{items: itemsOf(made, proofs.Proof.JSON), key: prover.KeyJSON, flags: "--key key"}
}

func gnarkPile(scheme gnark.Scheme) func(*testing.B, int) pile {
	return func(b *testing.B, count int) pile {
		prover, err := proofs.SetupFiles(scheme, 0)
		markettest.Check(b, err)
		made, err := prover.Many(count)
		markettest.Check(b, err)
		return pile{items: itemsOf(made, func(f proofs.Files) []byte { return gnark.Join(scheme, f.Proof, f.Public) }), key: prover.Key, flags: "--key key"}
	}
}

// published repeats a vector, which dress gives its key and pins. about is its case.json.
func published(path string, dress func(p *pile, about func(string) string, read func(string) []byte)) func(*testing.B, int) pile {
	return func(b *testing.B, count int) pile {
		dir := path[:strings.LastIndex(path, "/")]
		p := pile{items: slices.Repeat([][]byte{vectors.Read(b, path)}, count), want: url.Values{}, files: map[string][]byte{}}
		var about map[string]any
		markettest.Check(b, json.Unmarshal(vectors.Read(b, dir, "case.json"), &about))
		if dress != nil {
			dress(&p, func(name string) string { return about[name].(string) }, func(name string) []byte {
				p.files[name], _ = os.ReadFile(vectors.Path(b, dir, name))
				return p.files[name]
			})
		}
		return p
	}
}

func attested(path, flags string, endorsements ...string) func(*testing.B, int) pile {
	return published(path, func(p *pile, about func(string) string, read func(string) []byte) {
		bundle := attestation.Bundle{}
		for _, name := range endorsements {
			if file := read(name); file != nil {
				bundle[name] = file
			}
			p.key = bundle.Bytes()
		}
		p.want.Set("at", about("verify_at"))
		p.apart, p.flags = true, flags+" --at "+about("verify_at")
	})
}

var piles = []struct {
	name string
	// large is at least ten times a usual load.
	large int
	make  func(*testing.B, int) pile
}{
	{"receipt, 5 steps", 1_000_000, receiptPile(5, protocol.DisclosureFull)},
	{"receipt, 64 steps", 20_000, receiptPile(64, protocol.DisclosureFull)},
	{"receipt, 50000 steps", 50, receiptPile(50_000, protocol.DisclosureFull)},
	{"receipt, audit of 64", 200, receiptPile(64, protocol.DisclosureAudit)},
	{"receipt, audit of 50000", 200, receiptPile(50_000, protocol.DisclosureAudit)},
	{"snarkjs", 5000, snarkjsPile},
	{"gnark, groth16", 5000, gnarkPile(groth16BN254)},
	{"gnark, plonk", 2000, gnarkPile(plonkBN254)},
	{"risc0", 5000, published("risc0/v3.0-simple/receipt.json", func(p *pile, _ func(string) string, _ func(string) []byte) {
		p.flags = "--allow-version 3.0"
	})},
	{"sp1, groth16", 5000, published("sp1/v6.1.0-groth16-ibc-update-client/proof.json", nil)},
	{"sp1, plonk", 5000, published("sp1/v6.1.0-plonk-ibc-update-client/proof.json", nil)},
	{"merkle", 20_000, published("merkle/openzeppelin-sorted/tree.json", nil)},
	{"rekor", 2000, published("merkle/rekor-v1-sigstore-js/bundle.sigstore.json", func(p *pile, _ func(string) string, read func(string) []byte) {
		p.key, p.flags = read("trusted_root.json"), "--trust key"
	})},
	{"nitro", 1000, attested("nitro/turnkey/attestation.cose", "")},
	{"tdx", 1000, attested("tdx/phala-v4/quote.bin", "--collateral .", tdx.New().Files()[1:]...)},
	{"sevsnp", 1000, attested("sevsnp/lunal-genoa-v5/report.bin", "--cert vcek.der --chain chain.pem", "vcek.der", "chain.pem")},
	{"tlsn", 1000, published("tlsn/tlsnjs-github-a11/presentation.bin", func(p *pile, about func(string) string, read func(string) []byte) {
		root := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: read("server_root.der")})
		p.want = url.Values{"notaries": {about("trusted_notary_key")}, "release": {about("version")}, "server_roots": {string(root)}}
		p.apart, p.flags = true, "--root server_root.der --release "+about("version")+" --notary "+about("trusted_notary_key")
	})},
	{"reclaim", 2000, published("reclaim/weather/proof.json", func(p *pile, about func(string) string, _ func(string) []byte) {
		p.want.Set("notaries", about("trusted_attestor"))
		p.flags = "--attestor " + about("trusted_attestor")
	})},
}

// BenchmarkFormats times every format through the library, the command and HTTP, on all cores.
func BenchmarkFormats(b *testing.B) {
	kvitto, gateway := build(b), markettest.NewWith(b, server.Config{Settings: protocol.Settings{Trust: oldReceipts}}).URL
	for _, kind := range piles {
		b.Run(kind.name, func(b *testing.B) {
			p := kind.make(b, kind.large)
			format, _, _ := strings.Cut(kind.name, ",")
			if p.want == nil {
				p.want, p.files = url.Values{}, map[string][]byte{}
			}
			p.want.Set("format", format)
			// A new verifier has seen no key or attestation.
			timed(b, "library/first", 1, p.library(b, 1, standard.Verifier))
			for _, count := range []int{kind.large, 10} {
				p.items = p.items[:count]
				wantPasses := func(b *testing.B, lines []byte) {
					if passes := bytes.Count(lines, []byte(`"verdict":"pass"`)); passes != count {
						b.Fatalf("%d of %d passed: %.600s", passes, count, lines)
					}
				}
				timed(b, fmt.Sprint("library/", count), count, p.library(b, count, sync.OnceValue(standard.Verifier)))
				dir, args := p.command(b)
				timed(b, fmt.Sprint("command/", count), count, func(b *testing.B) { wantPasses(b, kvitto.run(b, dir, args...)) })
				post := p.request(b, gateway)
				timed(b, fmt.Sprint("http/", count), count, func(b *testing.B) { wantPasses(b, post(b)) })
			}
		})
	}
}

func (p *pile) library(b *testing.B, count int, verifier func() *verifiers.Verifier) func(*testing.B) {
	var want protocol.Requirement
	markettest.Check(b, yamlfile.DecodeFields(p.want, &want))
	cases := itemsOf(p.items[:count], func(data []byte) verifiers.Case {
		return verifiers.Alone(want, protocol.Evidence{Data: data, Key: p.key})
	})
	return func(b *testing.B) {
		markettest.Check(b, verifiers.Stream(b.Context(), verifier(), oldReceipts, runtime.GOMAXPROCS(0), slices.All(cases), func(_ []int, verdicts []protocol.Verdict) error {
			for _, verdict := range verdicts {
				if verdict.Result != protocol.Pass {
					return &verdict.Reasons[0]
				}
			}
			return nil
		}))
	}
}

func (p *pile) evidenceFiles() [][]byte {
	if p.apart {
		return p.items
	}
	return [][]byte{bytes.Join(p.items, nil)}
}

func (p *pile) command(b *testing.B) (dir string, args []string) {
	p.files["key"], args = p.key, strings.Fields("verify --json "+p.want.Get("format")+" "+p.flags)
	for i, file := range p.evidenceFiles() {
		p.files[fmt.Sprint(i)], args = file, append(args, fmt.Sprint(i))
	}
	for name, file := range p.files {
		if file == nil {
			delete(p.files, name)
		}
	}
	return folder(b, p.files), args
}

func (p *pile) request(b *testing.B, gateway string) func(*testing.B) []byte {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	markettest.Check(b, form.WriteField("key", string(p.key)))
	for _, file := range p.evidenceFiles() {
		markettest.Check(b, form.WriteField("evidence", string(file)))
	}
	markettest.Check(b, form.Close())
	return func(b *testing.B) []byte {
		response, err := http.Post(gateway+"/v1/verify?"+p.want.Encode(), form.FormDataContentType(), bytes.NewReader(body.Bytes()))
		markettest.Check(b, err)
		defer response.Body.Close()
		lines, err := io.ReadAll(response.Body)
		markettest.Check(b, err)
		return lines
	}
}
