package testauthority

import (
	"bytes"
	"crypto/elliptic"
	"crypto/sha512"
	"crypto/x509/pkix"
	"encoding/asn1"
	"slices"

	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/attestation"
)

// SEVSNP returns a Genoa report, which change may alter before it is signed.
func SEVSNP(e Enclave, change func(report []byte)) Attestation {
	const version = 100 // of every part of the TCB
	chip := bytes.Repeat([]byte{7}, 64)
	extensions := []pkix.Extension{{Id: asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 3704, 1, 4}, Value: chip}}
	for _, arc := range []int{1, 2, 3, 8} {
		extensions = append(extensions, pkix.Extension{Id: asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 3704, 1, 3, arc}, Value: must(asn1.Marshal(version))})
	}
	ark := e.certify(nil, "ARK-Genoa", elliptic.P384(), true)
	ask := e.certify(ark, "SEV-Genoa", elliptic.P384(), true)
	vcek := e.certify(ask, "SEV-VCEK", elliptic.P384(), false, extensions...)

	report, tcb := make([]byte, 0x4a0), []byte{version, version, 0, 0, 0, 0, version, version}
	for offset, field := range map[int][]byte{0: {3}, 0x0a: {3}, 0x34: {1}, 0x50: e.Data, 0x90: e.register(), 0x180: tcb, 0x188: {0x19, 0x11, 1}, 0x1a0: chip, 0x1f0: tcb} {
		copy(report[offset:], field)
	}
	change(report)
	digest := sha512.Sum384(report[:0x2a0])
	copy(report[0x2a0:], sign(vcek.key, digest[:], 72))
	slices.Reverse(report[0x2a0:][:72])
	slices.Reverse(report[0x2e8:][:72])
	files := attestation.Bundle{"report.bin": report, "vcek.der": vcek.Raw, "chain.pem": ask.chain()}
	return Attestation{"sevsnp", protocol.Hash(ark.Raw), e.measurement(), report, files}
}
