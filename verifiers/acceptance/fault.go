package acceptance

import (
	"strings"

	"example.com/kvitto/protocol"
)

// faultKinds start the errors of an evaluation, whose rest may quote a value.
var faultKinds = []string{
	"no such key", "no such attribute(s)", "no such overload", "index out of bounds", "index out of range",
	"division by zero", "modulus by zero", "integer overflow", "unsigned integer overflow", "type conversion error",
	"optional.none() dereference", "operation cancelled: actual cost limit exceeded", "the map's keys have no order",
}

// fault says why the expression has no value, and quotes nothing but the expression.
// More people read a verdict than may read the work, and an expression can be
// written to put the work into its error.
func (e *Expression) fault(err error, place string) *protocol.Reason {
	why := "it cannot be evaluated"
	for _, kind := range faultKinds {
		if rest, found := strings.CutPrefix(err.Error(), kind); found {
			if why = kind; strings.Contains(e.source, strings.TrimPrefix(rest, ": ")) {
				why += rest
			}
		}
	}
	return protocol.Reasonf(protocol.CodeAcceptanceError, "%s: %s", e.source, why).At("%s", place)
}
