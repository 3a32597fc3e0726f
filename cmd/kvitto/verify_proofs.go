package main

import (
	"context"
	"errors"
	"strings"

	"example.com/kvitto/internal/items"
	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/curves"
	"example.com/kvitto/verifiers/gnark"
	"example.com/kvitto/verifiers/risc0"
	"example.com/kvitto/verifiers/snarkjs"
	"example.com/kvitto/verifiers/sp1"
)

type verifyProofCmds struct {
	Risc0   verifyRisc0Cmd   `cmd:"" name:"risc0" help:"Check RISC Zero receipts."`
	Snarkjs verifySnarkjsCmd `cmd:"" help:"Check Groth16 proofs that snarkjs wrote."`
	SP1     verifySP1Cmd     `cmd:"" name:"sp1" help:"Check SP1 proofs, Groth16 or PLONK."`
	Gnark   verifyGnarkCmd   `cmd:"" help:"Check Groth16 or PLONK proofs that gnark wrote."`
}

type versionFlag struct {
	AllowVersion []string `placeholder:"V" help:"Accept this prover version although it was withdrawn."`
}

func (f versionFlag) trust(format string) (trust protocol.Trust) {
	for _, version := range f.AllowVersion {
		// A market's form, such as risc0/1.2, serves too.
		version = strings.TrimPrefix(strings.TrimPrefix(version, format+"/"), "v")
		trust.AllowVersions = append(trust.AllowVersions, protocol.VersionException(format, version))
	}
	return trust
}

type verifyRisc0Cmd struct {
	termsFlag
	versionFlag
	ImageID      protocol.Digest `placeholder:"HEX" help:"Program that must have run."`
	ExpectOutput string          `placeholder:"HEX" help:"Journal that it must have written."`
	Files        []string        `arg:"" name:"file" help:"JSON or JSON Lines; - is standard input."`
}

func (c *verifyRisc0Cmd) Run(ctx context.Context, out *console, verify *verifyCmd) error {
	return verify.run(ctx, out, verification{
		files: c.Files, terms: c.Terms, trust: c.trust(risc0.Name),
		want: protocol.Requirement{Format: risc0.Name, Program: c.ImageID, Statement: c.ExpectOutput},
	})
}

type verifySP1Cmd struct {
	termsFlag
	versionFlag
	Vkey         protocol.Digest `placeholder:"HEX" help:"Program that must have run."`
	ExpectOutput string          `placeholder:"HEX" help:"Public values that it must have written."`
	Files        []string        `arg:"" name:"file" help:"JSON or JSON Lines; - is standard input."`
}

func (c *verifySP1Cmd) Run(ctx context.Context, out *console, verify *verifyCmd) error {
	return verify.run(ctx, out, verification{
		files: c.Files, terms: c.Terms, trust: c.trust(sp1.Name),
		want: protocol.Requirement{Format: sp1.Name, Program: c.Vkey, Statement: c.ExpectOutput},
	})
}

// circuitFlags serve the formats that take a key and a list of numbers.
type circuitFlags struct {
	termsFlag
	Vkey         protocol.Digest `placeholder:"HEX" help:"Digest that the key must have."`
	ExpectOutput string          `placeholder:"N,N" help:"Public signals that must have been proved, in decimal."`
}

// job is for files of evidence or, given the path of the public signals, for
// files of one proof that join turns into evidence.
func (f *circuitFlags) job(format, keyPath, publicPath string, files []string, join func(proof, public []byte) []byte) (verification, error) {
	key, noKey := readFile(keyPath)
	public, noPublic := readOptional(publicPath)
	job := verification{
		files: files, terms: f.Terms, key: key,
		want: protocol.Requirement{Format: format, Program: f.Vkey, Statement: f.ExpectOutput},
	}
	if publicPath != "" {
		job.next, job.wrap = items.Whole, func(proof []byte) []byte { return join(proof, public) }
	}
	return job, errors.Join(noKey, noPublic)
}

type verifySnarkjsCmd struct {
	Key    string `required:"" placeholder:"VK" help:"verification_key.json."`
	Public string `placeholder:"PUBLIC" help:"public.json, if the file is one proof.json."`
	circuitFlags
	Files []string `arg:"" name:"file" help:"proof.json, or JSON Lines of {proof, publicSignals}; - is standard input."`
}

func (c *verifySnarkjsCmd) Run(ctx context.Context, out *console, verify *verifyCmd) error {
	job, err := c.job(snarkjs.Name, c.Key, c.Public, c.Files, snarkjs.Join)
	if err != nil {
		return err
	}
	return verify.run(ctx, out, job)
}

type verifyGnarkCmd struct {
	Key    string        `required:"" placeholder:"VK" help:"The verifying key, as gnark wrote it."`
	System *string       `and:"proof" enum:"groth16,plonk" placeholder:"groth16|plonk" help:"Proof system, which gnark's files do not name."`
	Curve  *curves.Curve `and:"proof" enum:"bn254,bls12381" placeholder:"bn254|bls12381" help:"Curve, which they do not name either."`
	Public string        `and:"proof" placeholder:"PUBLIC" help:"The public witness, if the file is one proof."`
	circuitFlags
	Files []string `arg:"" name:"file" help:"A proof, or JSON Lines of {system, curve, proof, public}; - is standard input."`
}

func (c *verifyGnarkCmd) Run(ctx context.Context, out *console, verify *verifyCmd) error {
	job, err := c.job(gnark.Name, c.Key, c.Public, c.Files, func(proof, public []byte) []byte {
		return gnark.Join(gnark.Scheme{System: *c.System, Curve: *c.Curve}, proof, public)
	})
	if err != nil {
		return err
	}
	return verify.run(ctx, out, job)
}
