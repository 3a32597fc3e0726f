package receipts

import (
	"bytes"
	"cmp"
	"iter"
	"slices"

	"example.com/kvitto/protocol"
)

// totals add up what a seal states about its steps. The recorder and the
// checker share them, so the two cannot differ.
type totals struct {
	usage protocol.Usage
	// The maps give places in usage's lists.
	models map[modelKey]int
	tools  map[string]int
	hosts  map[string]bool
}

type modelKey struct {
	model string
	tier  uint64
}

func newTotals() *totals {
	return &totals{models: map[modelKey]int{}, tools: map[string]int{}, hosts: map[string]bool{}}
}

func (t *totals) reset() {
	clear(t.models)
	clear(t.tools)
	clear(t.hosts)
	t.usage = protocol.Usage{Models: t.usage.Models[:0], Tools: t.usage.Tools[:0], Hosts: t.usage.Hosts[:0]}
}

func (t *totals) add(s *record) {
	switch s.kind {
	case Model:
		t.addModel(s)
	case Tool:
		t.addTool(s.name)
	case Command:
		program, _, _ := bytes.Cut(s.name, []byte(" "))
		t.addTool(program)
		t.usage.SandboxMillis += s.took
	case Test:
		t.usage.SandboxMillis += s.took
	case Artifact:
	}
	t.usage.Gas += s.gas
	if len(s.host) > 0 && !t.hosts[string(s.host)] {
		t.hosts[string(s.host)] = true
		t.usage.Hosts = append(t.usage.Hosts, string(s.host))
	}
}

func (t *totals) addModel(s *record) {
	total := t.model(s.name, s.tokens.Tier(s.calls))
	total.Calls += s.calls
	total.Tokens = total.Plus(s.tokens)
	if !s.reported {
		total.Unreported += s.calls
	}
}

// few is how many totals are searched before the maps. Most runs have no more, and it is faster.
const few = 8

func (t *totals) model(name []byte, tier uint64) *protocol.ModelUsage {
	for i := range min(len(t.usage.Models), few) {
		if total := &t.usage.Models[i]; total.Tier == tier && total.Model == string(name) {
			return total
		}
	}
	i, seen := t.models[modelKey{string(name), tier}]
	if !seen {
		model := string(name)
		i = len(t.usage.Models)
		t.models[modelKey{model, tier}] = i
		t.usage.Models = append(t.usage.Models, protocol.ModelUsage{Model: model, Tier: tier})
	}
	return &t.usage.Models[i]
}

func (t *totals) addTool(name []byte) {
	for i := range min(len(t.usage.Tools), few) {
		if total := &t.usage.Tools[i]; total.Tool == string(name) {
			total.Calls++
			return
		}
	}
	i, seen := t.tools[string(name)]
	if !seen {
		tool := string(name)
		i = len(t.usage.Tools)
		t.tools[tool] = i
		t.usage.Tools = append(t.usage.Tools, protocol.ToolUsage{Tool: tool})
	}
	t.usage.Tools[i].Calls++
}

// sorted returns the totals as a seal lists them.
func (t *totals) sorted() protocol.Usage {
	u := t.usage
	u.Models, u.Tools, u.Hosts = slices.Clone(u.Models), slices.Clone(u.Tools), slices.Clone(u.Hosts)
	slices.SortFunc(u.Models, compareModels)
	slices.SortFunc(u.Tools, compareTools)
	slices.Sort(u.Hosts)
	return u
}

func compareModels(a, b protocol.ModelUsage) int {
	return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Tier, b.Tier))
}

func compareTools(a, b protocol.ToolUsage) int { return cmp.Compare(a.Tool, b.Tool) }

// falseTotals returns each way in which the sealed usage is not the true one.
func falseTotals(sealed, actual protocol.Usage) (reasons []*protocol.Reason) {
	differ := func(place string, sealed, actual any) {
		reasons = append(reasons, protocol.Reasonf(protocol.CodeFalseTotal,
			"the seal states %+v, but the steps add up to %+v", sealed, actual).At("%s", place))
	}
	if a, b, found := firstDifference(sealed.Models, actual.Models); found {
		differ("model "+cmp.Or(b.Model, a.Model), a, b)
	}
	if a, b, found := firstDifference(sealed.Tools, actual.Tools); found {
		differ("tool "+cmp.Or(b.Tool, a.Tool), a, b)
	}
	if !slices.Equal(sealed.Hosts, actual.Hosts) {
		differ("hosts", sealed.Hosts, actual.Hosts)
	}
	if sealed.SandboxMillis != actual.SandboxMillis {
		differ("sandbox time", sealed.SandboxMillis, actual.SandboxMillis)
	}
	if sealed.Gas != actual.Gas {
		differ("gas", sealed.Gas, actual.Gas)
	}
	return reasons
}

// firstDifference gives the zero value for the side that ends first.
func firstDifference[T comparable](as, bs []T) (a, b T, found bool) {
	for len(as) > 0 && len(bs) > 0 && as[0] == bs[0] {
		as, bs = as[1:], bs[1:]
	}
	if len(as) > 0 {
		a = as[0]
	}
	if len(bs) > 0 {
		b = bs[0]
	}
	return a, b, len(as)+len(bs) > 0
}

// Total returns the usage that a seal of the steps would state.
func Total(steps iter.Seq[Step]) protocol.Usage {
	t := newTotals()
	var s record
	for step := range steps {
		s = record{kind: step.Kind, name: append(s.name[:0], step.Name...), host: append(s.host[:0], step.Host...),
			took: uint64(step.Took), calls: max(step.Calls, 1), gas: step.Gas, reported: step.Tokens != nil}
		if s.reported {
			s.tokens = *step.Tokens
		}
		t.add(&s)
	}
	return t.sorted()
}
