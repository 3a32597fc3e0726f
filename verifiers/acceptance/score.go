package acceptance

import (
	"math"

	"cel.dev/cel-go/common/types"

	"example.com/kvitto/protocol"
)

// maxScore leaves room for a score's six decimals.
const maxScore = 9e12

// Score returns the number that the expression gives, to the nearest millionth.
func (e *Expression) Score(variables map[string]any) (*protocol.Score, *protocol.Reason) {
	value, _, err := e.program.Eval(variables)
	if err != nil {
		return nil, e.fault(err, "score")
	}
	number := math.NaN()
	switch n := value.(type) {
	case types.Int:
		number = float64(n)
	case types.Uint:
		number = float64(n)
	case types.Double:
		number = float64(n)
	}
	if math.IsNaN(number) || math.Abs(number) > maxScore {
		return nil, protocol.Reasonf(protocol.CodeAcceptanceError, "%s gives no number between -9e12 and 9e12", e.source).At("score")
	}
	whole, fraction := math.Modf(number)
	return new(protocol.Score(whole)*protocol.Unit + protocol.Score(math.Round(fraction*float64(protocol.Unit)))), nil
}

// MayBeNumber is false of an expression that is known to give something else.
func (e *Expression) MayBeNumber() bool {
	kind := e.gives.Kind()
	return kind == types.IntKind || kind == types.UintKind || kind == types.DoubleKind || kind == types.DynKind
}
