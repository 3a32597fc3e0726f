// Package risc0 checks the Groth16 receipts of the RISC Zero zkVM.
//
// An item's Data is an object with "seal", "image_id" and "journal" in
// hexadecimal, or the JSON of RISC Zero's own receipt type. The verifying keys are
// built in. docs/proofs.md lists the versions, rules and facts.
package risc0

import (
	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/evidence"
	"example.com/kvitto/verifiers/groth16"
	"example.com/kvitto/verifiers/internal/proofformat"
	"example.com/kvitto/verifiers/internal/zkvm"
)

// Name is the format's name in terms and on the command line.
const Name = "risc0"

const programNoun, outputNoun = "image ID", "journal"

type format struct{}

// New returns the format.
func New() evidence.Format { return format{} }

func (format) Name() string { return Name }

func (format) CheckRequirement(r protocol.Requirement) error {
	return zkvm.CheckRequirement(r, programNoun, outputNoun)
}

func (format) Verify(trust protocol.Trust, items []evidence.Item) []evidence.Finding {
	return proofformat.Judge(items, func(item *evidence.Item, draft *evidence.Finding) (groth16.Item, *protocol.Reason) {
		return read(trust, item, draft)
	}, groth16.Verify)
}

func read(trust protocol.Trust, item *evidence.Item, draft *evidence.Finding) (none groth16.Item, _ *protocol.Reason) {
	r, reason := readReceipt(item.Data)
	if reason != nil {
		return none, reason
	}
	if v := r.version; v.objection != "" && !zkvm.Excused(trust, Name, v.name, draft) {
		return none, protocol.Reasonf(protocol.CodeUnsupportedVersion, "RISC Zero %s %s; %s", v.name, v.objection, accepted()).At("version")
	}
	proof, reason := groth16.ReadProof(curve, r.proof)
	if reason != nil {
		return none, reason
	}
	if reason := proofformat.CompareProgram(draft, programNoun, r.imageID, item.Want.Program); reason != nil {
		return none, reason
	}
	output, reason := zkvm.CompareOutput(item, outputNoun, r.journal, draft)
	if reason != nil {
		return none, reason
	}
	draft.Facts = map[string]any{"version": r.version.name, "image_id": r.imageID.String(), "journal": r.journal, "output": output}
	return groth16.Item{Key: r.version.key.prepared(), Proof: proof, Inputs: r.version.publicInputs(claimDigest(r.imageID, r.journal))}, nil
}
