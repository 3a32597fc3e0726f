package risc0

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/internal/zkvm"
)

// A version is a set of recursion circuits, named after the first release of
// the prover that used it.
type version struct {
	name string
	key  *key
	// objection says why the version is refused by default, if it is.
	objection   string
	controlRoot protocol.Digest
	controlID   [32]byte // big-endian
	// parameters is the digest of the above and the key. A seal's selector is its start.
	parameters protocol.Digest
}

// forgeable holds for every version under the first key, whose circuit lets one true receipt prove any claim.
const forgeable = "was withdrawn over GHSA-g6qg-9j8p-7j87, which lets anyone forge its receipts"

// The control roots and IDs are those in contracts/src/groth16/ControlID.sol of
// github.com/risc0/risc0-ethereum, at the commit above each.
var versions = sync.OnceValue(func() []version {
	return []version{
		// 5fbbc7cb44ab37ce438c14c087ba6c4e0a669900
		newVersion("1.0", firstKey, "is retired",
			"a516a057c9fbf5629106300934d48e0e775d4230e41e503347cad96fcbde7e2e",
			"0eb6febcf06c5df079111be116f79bd8c7e85dc9448776ef9a59aaf2624ab551"),
		// 4fa7de055d461b7fa948eb56107b7a172459e8fc
		newVersion("1.1", firstKey, "is retired",
			"8b6dcf11d463ac455361b41fb3ed053febb817491bdea00fdb340e45013b852e",
			"05a022e1db38457fb510bc347b30eb8f8cf3eda95587653d0eac19e1f10d164e"),
		// 3c1fd2a859e40ea009a580aac294191196968c60
		newVersion("1.2", firstKey, "is retired",
			"8cdad9242664be3112aba377c5425a4df735eb1c6966472b561d2855932c0469",
			"04446e66d300eb7fb45c9726bb53c793dda407a62e9601618bb43c5c14657ac0"),
		// 38591d7a1302d437b76937bd3e0432005b33f616
		newVersion("2.0", firstKey, "was withdrawn over GHSA-g3qg-6746-3mg9",
			"539032186827b06719244873b17b2d4c122e2d02cfb1994fe958b2523b844576",
			"04446e66d300eb7fb45c9726bb53c793dda407a62e9601618bb43c5c14657ac0"),
		// 382d76a8040068243a5d13e3de50fcca4224b0d6
		newVersion("2.1", firstKey, "was withdrawn over GHSA-f6rc-24x4-ppxp",
			"884389273e128b32475b334dec75ee619b77cb33d41c332021fe7e44c746ee60",
			"04446e66d300eb7fb45c9726bb53c793dda407a62e9601618bb43c5c14657ac0"),
		// 15db3fe560f6174839d676a9b5e732a81131347c
		newVersion("2.2", firstKey, forgeable,
			"ce52bf56033842021af3cf6db8a50d1b7535c125a34f1a22c6fdcf002c5a1529",
			"04446e66d300eb7fb45c9726bb53c793dda407a62e9601618bb43c5c14657ac0"),
		// 365e7b2db4f620fa256580c27558d2623362b9ae
		newVersion("3.0", firstKey, forgeable,
			"a54dc85ac99f851c92d7c96d7318af41dbe7c0194edfcc37eb4d422a998c1f56",
			"04446e66d300eb7fb45c9726bb53c793dda407a62e9601618bb43c5c14657ac0"),
		// From src/control_id.rs of the crate risc0-circuit-recursion 4.1.0, which has the ID reversed.
		newVersion("3.1", secondKey, "",
			"e6feef13db7aed4a731c7b0852de1f5c89b137726073f625d05333184d3a551d",
			"0ac2eaf9d5ae64ffb75c4747fde32456e9ee6db3b32350cb2a0614ba91d081de"),
		// 6329676ed58ab48b4d998011c9dcd5bc658bb619
		newVersion("5.0-rc", firstKey, forgeable,
			"b1f64013f70bbb386a8b3a3d63552c5cb5ea4a549ec7fb1ecc2a031dbf488167",
			"04446e66d300eb7fb45c9726bb53c793dda407a62e9601618bb43c5c14657ac0"),
	}
})

func newVersion(name string, key *key, objection, controlRoot, controlID string) version {
	v := version{
		name:        name,
		key:         key,
		objection:   objection,
		controlRoot: protocol.Digest(zkvm.Constant(controlRoot)),
		controlID:   [32]byte(zkvm.Constant(controlID)),
	}
	reversedID := v.controlID
	slices.Reverse(reversedID[:])
	v.parameters = tagged("risc0.Groth16ReceiptVerifierParameters", []protocol.Digest{v.controlRoot, reversedID, keyDigest(&key.VerifyingKey)})
	return v
}

// Versions returns the names of the versions that can be verified, oldest first.
func Versions() []string {
	var names []string
	for _, v := range versions() {
		names = append(names, v.name)
	}
	return names
}

const selectorSize = 4

// otherSeals names the selectors that are not followed by a Groth16 proof.
var otherSeals = map[string]string{
	"\xff\xff\xff\xff": "a fake seal from development mode, which proves nothing",
	"\x24\x2f\x9d\x5b": "a set-inclusion seal",
}

// findVersion takes a selector, or the whole digest of the parameters.
func findVersion(selector []byte) (*version, *protocol.Reason) {
	known := versions()
	for i := range known {
		if bytes.HasPrefix(known[i].parameters[:], selector) {
			return &known[i], nil
		}
	}
	if kind, ok := otherSeals[string(selector)]; ok {
		return nil, unsupportedKind(kind).At("seal")
	}
	return nil, protocol.Reasonf(protocol.CodeUnsupportedVersion,
		"%x selects no known version of RISC Zero; %s", selector, accepted()).At("version")
}

func unsupportedKind(kind string) *protocol.Reason {
	return protocol.Reasonf(protocol.CodeUnsupportedFormat, "this is %s; %s", kind, accepted())
}

func accepted() string {
	var current []string
	for _, v := range versions() {
		if v.objection == "" {
			current = append(current, v.name)
		}
	}
	return "Groth16 receipts of RISC Zero " + strings.Join(current, " and ") + " are accepted"
}
