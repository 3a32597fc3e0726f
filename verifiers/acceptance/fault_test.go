package acceptance

import "testing"

func TestAnErrorQuotesNoValue(t *testing.T) {
	for source, want := range map[string]string{
		`r.checks["fmt"] == 0`:              "no such key: fmt",
		`r.checks[r.word] == 0`:             "no such key",
		`[1][r.steps] == 0`:                 "index out of bounds",
		`1 / (r.steps - 3) == 0`:            "division by zero",
		`int(r.word) == 0`:                  "type conversion error",
		`timestamp(r.word) == timestamp(0)`: "it cannot be evaluated",
	} {
		expression, err := Compile(source, []string{"r"})
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		_, unscored := expression.Score(variables)
		if got := expression.Check(variables).Detail; got != source+": "+want || unscored.Detail != got {
			t.Errorf("got %q and %q, want %q", got, unscored.Detail, want)
		}
	}
}
