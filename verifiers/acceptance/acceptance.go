// Package acceptance evaluates the terms' CEL expression over verified facts.
package acceptance

import (
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"

	"example.com/kvitto/protocol"
)

const (
	// MaxCost bounds one evaluation, in CEL's own units.
	MaxCost = 1_000_000
	// MaxExpression is the length of the longest expression, in code points.
	MaxExpression = 8192
)

// Variables other than the evidence's facts. Each is set only when it is known.
const (
	// CostVariable holds the metered cost in whole units.
	CostVariable        = "cost"
	DeliverableVariable = "deliverable"
	// AgreedVariable holds the value that independent runs agree on.
	AgreedVariable = "agreed"
	// RunVariable holds the facts of one of those runs, for [Expression.Commonest].
	RunVariable = "run"
)

// CheckLabel refuses a name for evidence that another variable has.
func CheckLabel(label string) error {
	if label == CostVariable || label == DeliverableVariable || label == AgreedVariable {
		return fmt.Errorf("evidence cannot be called %q, which is another variable's name", label)
	}
	return nil
}

var baseEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append(meterFunctions(),
		cel.Variable(CostVariable, cel.DynType),
		cel.Variable(AgreedVariable, cel.DynType),
		cel.Variable(DeliverableVariable, cel.MapType(cel.StringType, cel.DynType)),
		cel.CrossTypeNumericComparisons(true),
		cel.DefaultUTCTimeZone(true),
		cel.OptionalTypes(),
		cel.ParserExpressionSizeLimit(MaxExpression),
		cel.ParserRecursionLimit(protocol.MaxNesting),
		ext.Strings(),
	)...)
})

// An Expression is compiled, and safe for concurrent use.
type Expression struct {
	source  string
	program cel.Program
	gives   *cel.Type
}

// Compile checks a condition over the facts of the named evidence.
func Compile(source string, labels []string) (*Expression, error) {
	e, err := CompileValue(source, labels)
	if err == nil && !e.gives.IsExactType(cel.BoolType) && !e.gives.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("the expression gives %v, not true or false", e.gives)
	}
	return e, err
}

// CompileValue is Compile for an expression of any type.
func CompileValue(source string, labels []string) (*Expression, error) {
	base, err := baseEnvironment()
	if err != nil {
		return nil, err
	}
	var variables []cel.EnvOption
	for _, label := range labels {
		if err := CheckLabel(label); err != nil {
			return nil, err
		}
		variables = append(variables, cel.Variable(label, cel.MapType(cel.StringType, cel.DynType)))
	}
	env, err := base.Extend(variables...)
	if err != nil {
		return nil, err
	}
	ast, issues := env.Parse(source)
	if issues.Err() == nil {
		if err := rewrite(ast.NativeRep()); err != nil {
			return nil, err
		}
		ast, issues = env.Check(ast)
	}
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("column %d: %s; the variables are %s and %s",
			first.Location.Column()+1, first.Message, strings.Join(labels, ", "), CostVariable)
	}
	program, err := env.Program(ast, cel.CostLimit(MaxCost), meterCosts(), cel.EvalOptions(cel.OptOptimize))
	return &Expression{source, program, ast.OutputType()}, err
}

// Check returns nil only if the expression is true of the variables.
func (e *Expression) Check(variables map[string]any) *protocol.Reason {
	value, _, err := e.program.Eval(variables)
	switch {
	case err != nil:
		return e.fault(err, "acceptance")
	case value == types.True:
		return nil
	case value == types.False:
		return protocol.Reasonf(protocol.CodeNotAccepted, "this is false: %s", e.source).At("acceptance")
	}
	return protocol.Reasonf(protocol.CodeAcceptanceError, "%s gives %v, not true or false", e.source, value.Type().TypeName()).At("acceptance")
}

// Commonest returns the value that the expression gives for the most runs, and
// for how many. A run for which it has no value agrees with none.
func (e *Expression) Commonest(runs []map[string]any) (commonest any, most int) {
	var values []ref.Val
	for _, facts := range runs {
		value, _, err := e.program.Eval(map[string]any{RunVariable: facts})
		if err != nil {
			continue
		}
		count := 1
		for _, earlier := range values {
			if earlier.Equal(value) == types.True {
				count++
			}
		}
		if values = append(values, value); count > most {
			commonest, most = value, count
		}
	}
	return commonest, most
}
