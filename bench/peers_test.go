package bench

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/consensys/gnark-crypto/ecc/bn254"
	"github.com/consensys/gnark-crypto/ecc/bn254/fr"

	"example.com/kvitto/bench/proofs"
	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/internal/vectors"
	"example.com/kvitto/verifiers/evidence"
	"example.com/kvitto/verifiers/groth16"
	"example.com/kvitto/verifiers/risc0"
	"example.com/kvitto/verifiers/snarkjs"
	"example.com/kvitto/verifiers/sp1"
)

const rustPeers = "peers/rust/target/release/kvitto-peers"

// foreign starts a peer in another language, whose start and decoding are not timed.
func foreign(b *testing.B, key []byte, items [][]byte, passing int, command ...string) Side {
	if _, err := os.Stat(rustPeers); err != nil {
		b.Skip("skipped: run make bench-peers")
	}
	peer := exec.Command(command[0], command[1:]...)
	peer.Stderr = os.Stderr
	in, _ := peer.StdinPipe()
	out, _ := peer.StdoutPipe()
	markettest.Check(b, peer.Start())
	b.Cleanup(func() { _, _ = in.Close(), peer.Wait() })
	raw := itemsOf(items, func(item []byte) json.RawMessage { return item })
	markettest.Check(b, json.NewEncoder(in).Encode(map[string]any{"key": json.RawMessage(key), "items": raw}))
	return Side{Items: len(items), Run: func() {
		fmt.Fprintln(in)
		var passed int
		if _, err := fmt.Fscanln(out, &passed); err != nil || passed != passing {
			b.Fatalf("the peer passed %d items of %d that are valid: %v", passed, passing, err)
		}
	}}
}

// raceFormat races a format, from its JSON, against a peer. Both must refuse the
// last item, which Kvitto is given once, outside the timing. No peer has a batch mode,
// and some take long, so they get a sample.
func raceFormat(b *testing.B, format evidence.Format, key []byte, items [][]byte, sample int, command ...string) {
	verify := func(items [][]byte) []bool {
		return passFormat(format, items, func(data []byte) evidence.Item { return evidence.Item{Data: data, Key: key} })
	}
	valid := items[:len(items)-1]
	if verify(items)[len(valid)] {
		b.Fatal("a false proof passed")
	}
	Race(b, Side{Items: len(valid), Run: func() {
		if slices.Contains(verify(valid), false) {
			b.Fatal("a valid proof was refused")
		}
	}}, foreign(b, key, items[len(items)-sample:], sample-1, command...))
}

// variations returns copies of a published proof, and then one for another statement.
// A Groth16 proof (A, B, C) also holds as (A/r, rB, C), which makes the copies distinct.
func variations(b *testing.B, count int, proofField, statementField string, path ...string) (items [][]byte) {
	var fields map[string]string
	markettest.Check(b, json.Unmarshal(vectors.Read(b, path...), &fields))
	proof, err := hex.DecodeString(fields[proofField][2:])
	markettest.Check(b, err)
	for i := range count + 1 {
		if i == count {
			fields[statementField] += "00"
		} else if !strings.Contains(path[1], "plonk") {
			rerandomise(b, proof[len(proof)-256:])
		}
		fields[proofField] = "0x" + hex.EncodeToString(proof)
		item, err := json.Marshal(fields)
		markettest.Check(b, err)
		items = append(items, item)
	}
	return items
}

func rerandomise(b *testing.B, proof []byte) {
	var (
		first  bn254.G1Affine
		second bn254.G2Affine
		r      fr.Element
	)
	markettest.Check(b, first.Unmarshal(proof[:64]))
	markettest.Check(b, second.Unmarshal(proof[64:192]))
	r.MustSetRandom()
	copy(proof[64:], second.ScalarMultiplication(&second, r.BigInt(new(big.Int))).Marshal())
	copy(proof, first.ScalarMultiplication(&first, r.Inverse(&r).BigInt(new(big.Int))).Marshal())
}

func BenchmarkPeers(b *testing.B) {
	const bulk = 512
	for _, command := range [][]string{{rustPeers, "ark-groth16"}, {"node", "peers/node/peer.js", "snarkjs"}} {
		b.Run(command[len(command)-1], func(b *testing.B) {
			prover, err := proofs.Setup(groth16.BN254)
			markettest.Check(b, err)
			made, err := prover.Many(bulk + 1)
			markettest.Check(b, err)
			made[bulk].Inputs = made[0].Inputs
			raceFormat(b, snarkjs.New(), prover.KeyJSON, itemsOf(made, proofs.Proof.JSON), 256, command...)
		})
	}
	b.Run("risc0", func(b *testing.B) {
		raceFormat(b, risc0.New(), nil, variations(b, bulk, "seal", "journal", "risc0", "v3.0-simple", "receipt.json"), 256, rustPeers, "risc0")
	})
	for _, system := range []string{"groth16", "plonk"} {
		b.Run("sp1-"+system, func(b *testing.B) {
			items := variations(b, bulk, "proof", "publicValues", "sp1", "v6.1.0-"+system+"-ibc-update-client", "proof.json")
			raceFormat(b, sp1.New(), nil, items, 16, rustPeers, "sp1-"+system)
		})
	}
	for _, keys := range []int{bulk, 16} {
		b.Run(fmt.Sprintf("ed25519-dalek-%d-keys", keys), func(b *testing.B) {
			signed := signMessages(bulk, keys)
			var items [][]byte
			for _, s := range signed {
				items = append(items, fmt.Appendf(nil, `{"key":"%x","message":"%x","signature":"%x"}`, s.Key, s.Message, s.Signature))
			}
			Race(b, signatureSide(signed, func(err error) { b.Fatal(err) }), foreign(b, nil, items, bulk, rustPeers, "ed25519-dalek"))
		})
	}
}
