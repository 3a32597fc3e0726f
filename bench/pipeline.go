package bench

import (
	"example.com/kvitto/bench/proofs"
	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/protocol"
	"example.com/kvitto/receipts"
	"example.com/kvitto/server"
	"example.com/kvitto/verifiers/groth16"
	"example.com/kvitto/verifiers/snarkjs"
)

// A supplier makes evidence for tasks on its terms, and the peer's check of the same.
type supplier struct {
	terms  protocol.Terms
	supply func(*Order) (_ protocol.Evidence, peer func() error, _ error)
}

func receiptSupplier() (*supplier, error) {
	return &supplier{ReceiptTerms, func(o *Order) (protocol.Evidence, func() error, error) {
		receipt, err := Receipt(receipts.HeaderFor(&o.Terms), o.Seller.Key, 64)
		if err != nil {
			return protocol.Evidence{}, nil, err
		}
		plain, err := PlainReceipt(receipt, o.Seller.Key)
		return protocol.Evidence{Data: receipt.Bytes()}, func() error { return CheckPlain(plain) }, err
	}}, nil
}

func proofSupplier() (*supplier, error) {
	prover, err := proofs.Setup(groth16.BN254)
	if err != nil {
		return nil, err
	}
	terms := protocol.Terms{Evidence: []protocol.Requirement{{Format: snarkjs.Name, Program: prover.KeyDigest}}, Acceptance: `snarkjs.public[1] == "49"`}
	return &supplier{terms, func(o *Order) (protocol.Evidence, func() error, error) {
		proof, err := prover.Prove(o.Terms.TaskID(), 7)
		if err != nil {
			return protocol.Evidence{}, nil, err
		}
		check, err := prover.GnarkCheck(proof)
		return protocol.Evidence{Data: proof.JSON(), Key: prover.KeyJSON}, check, err
	}}, nil
}

// pipelineSides times committed tasks from the append of their submissions until
// their settlements are durable in the output topic. The peer only verifies, in memory.
func pipelineSides(s *supplier, tasks int, fail func(error)) (ours, peer Side, _ error) {
	f, err := openFloor(server.Config{Roles: []server.Role{server.RoleWorker, server.RoleReplica, server.RoleTicker}}, fail)
	if err != nil {
		return ours, peer, err
	}
	var submissions [][]eventlog.Record
	var checks []func() error
	ours = Side{Items: tasks, Close: f.remove}
	ours.Prepare = func() {
		var deliveries []*protocol.SignedEvent
		deliveries, checks = f.commit(s, tasks)
		submissions = f.partition(deliveries)
	}
	ours.Run = func() {
		f.append(submissions)
		f.awaitSettlement()
	}
	peer = Side{Items: tasks, Run: func() {
		spread(tasks, func(i int) {
			if err := checks[i](); err != nil {
				fail(err)
			}
		})
	}}
	return ours, peer, nil
}
