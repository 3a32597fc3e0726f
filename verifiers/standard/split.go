package standard

import (
	"example.com/kvitto/internal/items"
	"example.com/kvitto/protocol"
	"example.com/kvitto/receipts"
)

// Splitter returns how a file of a format is cut into pieces of evidence.
func Splitter(format string) items.Next {
	switch format {
	case protocol.FormatReceipt:
		return receipts.Next
	case "risc0", "sp1", "snarkjs", "gnark", "merkle", "rekor", "reclaim":
		return items.JSON
	}
	return items.Whole
}
