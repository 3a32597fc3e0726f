package main

import (
	"context"

	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/merkle"
	"example.com/kvitto/verifiers/rekor"
)

type verifyMerkleCmds struct {
	Merkle verifyMerkleCmd `cmd:"" help:"Check Merkle proofs and whole data sets."`
	Rekor  verifyRekorCmd  `cmd:"" help:"Check that Sigstore bundles are in a Rekor log."`
}

type verifyMerkleCmd struct {
	termsFlag
	Tree         string   `placeholder:"KIND" help:"Kind that the evidence must be, such as cbergoon-set."`
	ExpectOutput string   `aliases:"root" placeholder:"ROOT" help:"Root that the tree must have (also --root); OLD or OLD,NEW for a consistency proof."`
	Leaves       int64    `placeholder:"N" help:"Number of leaves that the tree must have; the older one, for a consistency proof."`
	LeafTypes    []string `sep:"none" placeholder:"T,T" help:"Solidity types that OpenZeppelin leaves must have."`
	Files        []string `arg:"" name:"file" help:"JSON or JSON Lines; - is standard input."`
}

func (c *verifyMerkleCmd) Run(ctx context.Context, out *console, verify *verifyCmd) error {
	want := protocol.Requirement{Format: merkle.Name, Tree: c.Tree, Statement: c.ExpectOutput, Leaves: c.Leaves, LeafTypes: c.LeafTypes}
	if err := merkle.CheckPins(want); err != nil {
		return err
	}
	return verify.run(ctx, out, verification{files: c.Files, terms: c.Terms, want: want})
}

type verifyRekorCmd struct {
	termsFlag
	Trust        string          `required:"" placeholder:"TRUSTED_ROOT" help:"Sigstore's trusted_root.json, which lists the logs and their keys."`
	Vkey         protocol.Digest `placeholder:"HEX" help:"Digest that the trusted root's logs must have."`
	ExpectOutput string          `placeholder:"HEX" help:"Digest of the artifact that must have been signed or attested."`
	Files        []string        `arg:"" name:"bundle" help:"JSON or JSON Lines; - is standard input."`
}

func (c *verifyRekorCmd) Run(ctx context.Context, out *console, verify *verifyCmd) error {
	trustedRoot, err := readFile(c.Trust)
	if err != nil {
		return err
	}
	if err := rekor.CheckStatement(c.ExpectOutput); err != nil {
		return err
	}
	return verify.run(ctx, out, verification{
		files: c.Files, terms: c.Terms, key: trustedRoot,
		want: protocol.Requirement{Format: rekor.Name, Program: c.Vkey, Statement: c.ExpectOutput},
	})
}
