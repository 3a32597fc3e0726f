package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"example.com/kvitto/bench/proofs"
	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/curves"
	"example.com/kvitto/verifiers/evidence"
	"example.com/kvitto/verifiers/gnark"
	"example.com/kvitto/verifiers/plonk"
)

// A GnarkWorkload races Kvitto against gnark's plonk.Verify or groth16.Verify,
// on distinct proofs in gnark's files, with five public inputs and one key.
// gnark is always given them already decoded.
type GnarkWorkload struct {
	Name string
	gnark.Scheme
	Proofs, Commitments int
	// Invalid is the number of PLONK proofs that fail the pairing check and no
	// earlier one. They take new places in each run.
	Invalid int
	// Batch is the number of proofs in a call, if not all.
	Batch int
	// From says where Kvitto starts.
	From Encoding
}

// An Encoding is the form in which a proof is handed over.
type Encoding int

const (
	Decoded    Encoding = iota // for PLONK only
	Raw                        // as evidence of the gnark format, parsing included
	Compressed                 // the same, with a square root to take for each point
)

var (
	plonkBN254   = gnark.Scheme{System: gnark.Plonk, Curve: curves.BN254}
	plonkBLS     = gnark.Scheme{System: gnark.Plonk, Curve: curves.BLS12381}
	groth16BN254 = gnark.Scheme{System: gnark.Groth16, Curve: curves.BN254}
	groth16BLS   = gnark.Scheme{System: gnark.Groth16, Curve: curves.BLS12381}
)

// GnarkWorkloads lists the standard workloads.
var GnarkWorkloads = []GnarkWorkload{
	{Name: "plonk", Scheme: plonkBN254, Proofs: 512},
	{Name: "plonk-gnark", Scheme: plonkBN254, Proofs: 512, From: Compressed},
	{Name: "plonk-commitment", Scheme: plonkBN254, Proofs: 512, Commitments: 1, From: Raw},
	{Name: "plonk-1pct-invalid", Scheme: plonkBN254, Proofs: 500, Invalid: 5},
	{Name: "plonk-all-invalid", Scheme: plonkBN254, Proofs: 256, Invalid: 256},
	{Name: "plonk-batch-of-16", Scheme: plonkBN254, Proofs: 64, Batch: 16},
	{Name: "plonk-single", Scheme: plonkBN254, Proofs: 64, Batch: 1},
	{Name: "plonk-bls12381", Scheme: plonkBLS, Proofs: 512},
	{Name: "groth16-gnark", Scheme: groth16BN254, Proofs: 512, From: Compressed},
	{Name: "groth16-gnark-raw", Scheme: groth16BN254, Proofs: 512, From: Raw},
	{Name: "groth16-gnark-commitment", Scheme: groth16BN254, Proofs: 512, Commitments: 1, From: Raw},
	{Name: "groth16-gnark-bls12381", Scheme: groth16BLS, Proofs: 256, From: Raw},
}

type gnarkCase struct {
	item     *plonk.Item
	evidence evidence.Item
	gnark    func() error
	valid    bool
}

// Sides makes the proofs. A side calls fail if it gets a wrong result.
func (w GnarkWorkload) Sides(fail func(error)) (ours, peer Side, err error) {
	cases, err := w.makeCases()
	if err != nil {
		return ours, peer, err
	}
	check := func(side string, c *gnarkCase, passed bool) {
		if passed != c.valid {
			fail(fmt.Errorf("%s: %s says %t of a proof whose validity is %t", w.Name, side, passed, c.valid))
		}
	}
	format := gnark.New()
	ours = Side{Items: len(cases), Run: func() {
		rand.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
		for batch := range slices.Chunk(cases, cmp.Or(w.Batch, len(cases))) {
			for i, passed := range w.verify(format, batch) {
				check("kvitto", batch[i], passed)
			}
		}
	}}
	peer = Side{Items: len(cases), Run: func() {
		for _, c := range cases {
			check("gnark", c, c.gnark() == nil)
		}
	}}
	return ours, peer, nil
}

func (w GnarkWorkload) verify(format evidence.Format, cases []*gnarkCase) []bool {
	if w.From != Decoded {
		return passFormat(format, cases, func(c *gnarkCase) evidence.Item { return c.evidence })
	}
	return passSystem(plonk.Verify, cases, func(c *gnarkCase) plonk.Item { return *c.item })
}

func (w GnarkWorkload) makeCases() ([]*gnarkCase, error) {
	prover, err := proofs.SetupFiles(w.Scheme, w.Commitments)
	if err != nil {
		return nil, err
	}
	made, err := prover.Many(w.Proofs)
	if err != nil {
		return nil, err
	}
	cases, files := make([]*gnarkCase, len(made)), make([][]byte, len(made))
	for i := range made {
		if files[i] = made[i].RawProof; w.From == Compressed {
			files[i] = made[i].Proof
		}
		if i < w.Invalid {
			// The eighth point is the opening, which no challenge depends on.
			size := 2 * w.Curve.CoordinateSize()
			copy(files[i][7*size:8*size], files[i])
		}
		cases[i] = &gnarkCase{valid: i >= w.Invalid, evidence: evidence.Item{Key: prover.Key, Data: gnark.Join(w.Scheme, files[i], made[i].Public)}}
		if cases[i].gnark, err = prover.GnarkCheck(files[i], made[i].Public); err != nil {
			return nil, err
		}
	}
	if w.From != Decoded {
		return cases, nil
	}
	key, reason := gnark.ReadPlonkKey(w.Curve, prover.Key)
	for i := 0; i < len(cases) && reason == nil; i++ {
		var inputs []curves.Scalar
		if inputs, reason = gnark.ReadWitness(made[i].Public); reason == nil {
			cases[i].item, reason = gnark.ReadPlonkProof(key, files[i], inputs)
		}
	}
	if reason != nil {
		return nil, reason
	}
	return cases, nil
}

// oldReceipts lets the published receipts of RISC Zero be timed. They cost what newer ones do.
var oldReceipts = protocol.Trust{AllowVersions: []string{"risc0/3.0"}}

// passFormat reports which cases a format passes.
func passFormat[Case any](format evidence.Format, cases []Case, item func(Case) evidence.Item) (passed []bool) {
	for _, finding := range format.Verify(oldReceipts, itemsOf(cases, item)) {
		passed = append(passed, finding.Result == protocol.Pass)
	}
	return passed
}

// passSystem reports which cases a proof system passes.
func passSystem[Case, Item any](verify func([]Item) []*protocol.Reason, cases []Case, item func(Case) Item) (passed []bool) {
	for _, reason := range verify(itemsOf(cases, item)) {
		passed = append(passed, reason == nil)
	}
	return passed
}

func itemsOf[Case, Item any](cases []Case, item func(Case) Item) []Item {
	items := make([]Item, len(cases))
	for i, c := range cases {
		items[i] = item(c)
	}
	return items
}
