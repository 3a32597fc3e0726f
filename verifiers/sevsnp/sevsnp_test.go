package sevsnp

import (
	"testing"
	"time"

	"example.com/kvitto/internal/testauthority"
	"example.com/kvitto/protocol"
	"example.com/kvitto/verifiers/evidence"
	"example.com/kvitto/verifiers/internal/attestationtest"
	"example.com/kvitto/verifiers/internal/formattest"
)

func TestSignedReportsThatAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		offset int
		value  byte
		want   string
	}{
		"sound":             {0, 3, "pass"},
		"VMPL 1":            {0x30, 1, "pass"},
		"version 1":         {0, 1, "unsupported: unsupported_version at version"},
		"version 6":         {0, 6, "unsupported: unsupported_version at version"},
		"debug":             {0x0a, 0x0b, "invalid: debug_enclave at policy"},
		"migration agent":   {0x0a, 0x07, "invalid: exposed_enclave at policy"},
		"claims a VLEK":     {0x48, 4, "invalid: bad_certificate at certificate"},
		"claims no key":     {0x48, 28, "invalid: bad_certificate at certificate"},
		"overstates TCB":    {0x186, 101, "invalid: bad_certificate at certificate"},
		"another chip":      {0x1df, 0, "invalid: bad_certificate at certificate"},
		"launched at floor": {0x1f6, 0x1e, "pass"},
		"launched below":    {0x1f6, 0x1d, "invalid: tcb_out_of_date at tcb"},
		"least microcode":   {0x1f7, 0x56, "pass"},
		"old microcode":     {0x1f7, 0x55, "invalid: tcb_out_of_date at tcb"},
		"unlisted stepping": {0x18a, 0, "invalid: tcb_out_of_date at tcb"},
	} {
		a := testauthority.SEVSNP(attestationtest.Enclave, func(report []byte) { report[c.offset] = c.value })
		if got := formattest.Summary(t, attestationtest.Find(New(), a)); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestOnlyVMPLZeroSpeaksForTheMeasurement(t *testing.T) {
	a := testauthority.SEVSNP(attestationtest.Enclave, func(report []byte) { report[0x30] = 1 })
	item := evidence.Item{Data: a.Document, Key: a.Files.Bytes(), Want: protocol.Requirement{At: attestationtest.Enclave.Issued}, Task: &evidence.Task{}}
	var vouched evidence.Finding
	New().Vouch(a.Trust(), &item, protocol.PublicKey{}, &vouched.Judgement)
	for _, finding := range append(New().Verify(a.Trust(), []evidence.Item{item}), vouched) {
		if got := formattest.Summary(t, finding); got != "invalid: exposed_enclave at vmpl" {
			t.Error(got)
		}
	}
}

func TestRealFirmwareFallsOutOfDate(t *testing.T) {
	// The last two have just the microcode that their models need, so that only their firmware is refused.
	for name, since := range map[string]time.Time{"azure-genoa": sb3020, "lunal-genoa-v5": sb3059, "microsoft-turin": sb3059} {
		files, _ := attestationtest.Real(t, New(), name)
		for at, want := range map[protocol.Time]string{protocol.TimeOf(since) - 1: "pass", protocol.TimeOf(since): "invalid: tcb_out_of_date at tcb"} {
			item := evidence.Item{Data: files["report.bin"], Key: files.Bytes(), Want: protocol.Requirement{At: at}}
			finding := New().Verify(protocol.Trust{}, []evidence.Item{item})[0]
			if got := formattest.Summary(t, finding); got != want || len(finding.Reasons) > 1 {
				t.Errorf("%s at %v: %s, with %v", name, at, got, finding.Reasons)
			}
		}
	}
}

func FuzzReport(f *testing.F) { attestationtest.Fuzz(f, New()) }
