package bench

import (
	"testing"
)

func BenchmarkGroth16(b *testing.B) {
	for _, workload := range Groth16Workloads {
		b.Run(workload.Name, func(b *testing.B) {
			ours, peer, err := workload.Sides(func(err error) { b.Fatal(err) })
			if err != nil {
				b.Fatal(err)
			}
			Race(b, ours, peer)
		})
	}
}

func TestGroth16WorkloadsGiveTheRightResults(t *testing.T) {
	for _, workload := range Groth16Workloads {
		workload.Proofs, workload.Keys, workload.Invalid = 4, min(workload.Keys, 2), min(workload.Invalid, 2)
		ours, peer, err := workload.Sides(func(err error) { t.Error(err) })
		if err != nil {
			t.Fatal(err)
		}
		ours.Run()
		peer.Run()
	}
}

func BenchmarkSnarkjsCommand(b *testing.B) {
	ours, peer, err := SnarkjsCommandSides(string(build(b)), b.TempDir(), 2000, func(err error) { b.Fatal(err) })
	if err != nil {
		b.Fatal(err)
	}
	Race(b, ours, peer)
}
