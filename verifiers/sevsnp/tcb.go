package sevsnp

import (
	"crypto/x509"
	"encoding/asn1"
	"time"

	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/attestation"
)

// A part of the TCB has a byte in the report, and an arc among the certificate's extensions.
type part struct {
	name      string
	byte, arc int
}

// A floor is the SNP firmware version with which AMD fixed a break of its guests.
type floor struct {
	bulletin string
	since    time.Time
	snp      int64
}

// A generation is the processors under one root.
type generation struct {
	parts      []part
	chipIDSize int
	floors     []floor
}

// A report carries no status, so out of date means below a floor. Date a new
// floor no earlier than the release that adds it, or old verdicts would change.
var (
	sb3019 = time.Date(2025, time.February, 3, 0, 0, 0, 0, time.UTC)
	sb3020 = time.Date(2025, time.October, 13, 0, 0, 0, 0, time.UTC)
	sb3027 = time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)
	sb3059 = sb3027

	milanParts  = []part{{"bootloader", 0, 1}, {"tee", 1, 2}, {"snp", 6, 3}, {"microcode", 7, 8}}
	turinParts  = []part{{"fmc", 0, 9}, {"bootloader", 1, 1}, {"tee", 2, 2}, {"snp", 3, 3}, {"microcode", 7, 8}}
	generations = map[string]generation{
		"Milan": {milanParts, 64, []floor{{"AMD-SB-3019", sb3019, 0x18}, {"AMD-SB-3020", sb3020, 0x1b}, {"AMD-SB-3059", sb3059, 0x1f}}},
		"Genoa": {milanParts, 64, []floor{{"AMD-SB-3019", sb3019, 0x17}, {"AMD-SB-3020", sb3020, 0x1b}, {"AMD-SB-3059", sb3059, 0x1e}}},
		"Turin": {turinParts, 8, []floor{{"AMD-SB-3020", sb3020, 0x04}, {"AMD-SB-3059", sb3059, 0x08}}},
	}
)

// leastMicrocode is what AMD-SB-3027 calls for, by family, model and stepping.
// A host can load new SNP firmware over old microcode, so no floor above implies it.
var leastMicrocode = map[[3]byte]int64{
	{0x19, 0x01, 1}: 0xde, // Milan
	{0x19, 0x01, 2}: 0x47, // Milan-X
	{0x19, 0x11, 1}: 0x56, // Genoa
	{0x19, 0x11, 2}: 0x51, // Genoa-X
	{0x19, 0xa0, 2}: 0x1b, // Bergamo and Siena
	{0x1a, 0x02, 1}: 0x51, // Turin
	{0x1a, 0x11, 0}: 0x4e, // Turin Dense
}

func extension(certificate *x509.Certificate, arcs ...int) []byte {
	return attestation.Extension(certificate, append([]int{1, 3, 6, 1, 4, 1, 3704, 1}, arcs...)...)
}

// rate takes the TCB from the certificate, since broken firmware could report any.
func (g *generation) rate(s *attestation.Statement, r *report, certificate *x509.Certificate) *protocol.Reason {
	for _, part := range g.parts {
		var certified int64
		if _, err := asn1.Unmarshal(extension(certificate, 3, part.arc), &certified); err != nil || certified != int64(r.ReportedTCB[part.byte]) {
			return protocol.Reasonf(protocol.CodeBadCertificate, "the key is certified for another %s version than the report has", part.name).At("certificate")
		}
		// An update does not undo what older firmware let happen to a running guest.
		s.TCB[part.name] = min(certified, int64(r.LaunchTCB[part.byte]))
	}
	outOfDate := func(since time.Time, format string, args ...any) {
		reason := protocol.Reasonf(protocol.CodeTCBOutOfDate, format, args...).At("tcb")
		s.Objections = append(s.Objections, attestation.Objection{Reason: reason, Since: protocol.TimeOf(since)})
	}
	for _, floor := range g.floors {
		if version := s.TCB["snp"]; version < floor.snp {
			outOfDate(floor.since, "the SNP firmware is at version %d, and %s calls for %d", version, floor.bulletin, floor.snp)
		}
	}
	if least, listed := leastMicrocode[r.CPUID]; !listed {
		outOfDate(sb3027, "the report names processor %x, for which AMD-SB-3027 lists no fixed microcode", r.CPUID)
	} else if version := s.TCB["microcode"]; version < least {
		outOfDate(sb3027, "the microcode is at version %d, and AMD-SB-3027 calls for %d", version, least)
	}
	return nil
}
