package sevsnp

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/sha512"
	"encoding/binary"
	"math/big"
	"slices"

	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/attestation"
)

const (
	reportSize, signedSize       = 0x4a0, 0x2a0
	oldestVersion, newestVersion = 2, 5
	ecdsaP384                    = 1
)

// A report is ATTESTATION_REPORT of the SEV-SNP firmware ABI.
type report struct {
	Version, GuestSVN uint32
	Policy            uint64
	FamilyID, ImageID [16]byte
	VMPL, Algorithm   uint32
	CurrentTCB        [8]byte
	PlatformInfo      uint64
	SignerInfo        uint32
	_                 uint32
	Data              [64]byte
	Measurement       [48]byte
	HostData          [32]byte
	IDKey, AuthorKey  [48]byte
	_                 [64]byte // report IDs
	ReportedTCB       [8]byte
	CPUID             [3]byte // family, model and stepping, from version 3 on
	_                 [21]byte
	ChipID            [64]byte
	_                 [16]byte // committed TCB, firmware builds
	LaunchTCB         [8]byte
	_                 [168]byte
	R, S              [72]byte
	Padding           [368]byte
}

func parse(document []byte) (r report, reason *protocol.Reason) {
	_, err := binary.Decode(document, binary.LittleEndian, &r)
	switch {
	case bytes.HasPrefix(document, []byte("HCLA")):
		reason = protocol.Reasonf(protocol.CodeUnsupportedFormat,
			"this is Azure's wrapper; the report itself is accepted, which is its %d bytes from offset 32", reportSize).At("report")
	case err != nil || len(document) != reportSize:
		reason = attestation.Malformed("report", "a report has %d bytes, not %d", reportSize, len(document))
	case r.Algorithm != ecdsaP384 || r.Padding != [len(r.Padding)]byte{}:
		reason = attestation.Malformed("signature", "this is not an ECDSA P-384 signature, padded with zeros")
	case r.Version < oldestVersion || r.Version > newestVersion:
		reason = protocol.Reasonf(protocol.CodeUnsupportedVersion,
			"this is a version %d report; versions %d to %d are accepted", r.Version, oldestVersion, newestVersion).At("version")
	}
	return r, reason
}

func (r *report) signedBy(key *ecdsa.PublicKey, document []byte) bool {
	littleEndian := func(digits [72]byte) *big.Int {
		slices.Reverse(digits[:])
		return new(big.Int).SetBytes(digits[:])
	}
	digest := sha512.Sum384(document[:signedSize])
	return ecdsa.Verify(key, digest[:], littleEndian(r.R), littleEndian(r.S))
}

// keyKind returns the kind of key that the firmware says it signed with.
func (r *report) keyKind() string {
	return [8]string{"VCEK", "VLEK"}[r.SignerInfo>>2&7]
}
