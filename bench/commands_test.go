package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/kvitto/internal/atomicfile"
	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/internal/sample"
	"example.com/kvitto/protocol"
	"example.com/kvitto/receipts"
)

// A program is the path of the command, freshly built.
type program string

func build(b *testing.B) program {
	path := filepath.Join(b.TempDir(), "kvitto")
	if out, err := exec.Command("go", "build", "-o", path, "../cmd/kvitto").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return program(path)
}

// run returns the output of a command that must succeed.
func (p program) run(b *testing.B, dir string, args ...string) []byte {
	var stderr bytes.Buffer
	command := exec.Command(string(p), args...)
	command.Dir, command.Stderr = dir, &stderr
	out, err := command.Output()
	if err != nil {
		b.Fatalf("%.200v: %v\n%.600s%s", args, err, out, &stderr)
	}
	return out
}

// time benchmarks a command line, after removing the result that it may write.
func (p program) time(b *testing.B, name, dir, line string) {
	timed(b, name, 1, func(b *testing.B) {
		old, _ := filepath.Glob(filepath.Join(dir, "result*"))
		for _, path := range old {
			markettest.Check(b, os.RemoveAll(path))
		}
		p.run(b, dir, strings.Fields(line)...)
	})
}

// timed reports the time of a job and, if it has several items, of each.
func timed(b *testing.B, name string, items int, job func(*testing.B)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			job(b)
		}
		each := b.Elapsed().Seconds() / float64(b.N)
		b.ReportMetric(0, "ns/op")
		if b.ReportMetric(1e3*each, "ms"); items > 1 {
			b.ReportMetric(1e6*each/float64(items), "µs/item")
		}
	})
}

func folder(b *testing.B, files map[string][]byte) string {
	dir := filepath.Join(b.TempDir(), "files")
	markettest.Check(b, atomicfile.Folder(dir, files))
	return dir
}

// outcomeCSV has every agent try every task.
func outcomeCSV(agents, tasks int) []byte {
	table := []byte("agent,task,category,success,cost\n")
	for task := range tasks {
		for agent := range agents {
			table = fmt.Appendf(table, "agent-%d,task-%d,category-%d,%t,%.4f\n", agent, task, task%12, rand.IntN(agents+2) <= agent, 0.01+rand.Float64())
		}
	}
	return table
}

// BenchmarkCommands times what needs no market, on a small input and on larger ones.
func BenchmarkCommands(b *testing.B) {
	kvitto := build(b)
	kvitto.time(b, "start", "", "version")
	invented, err := sample.Files()
	markettest.Check(b, err)
	for _, copies := range []int{1, 10, 100} {
		files := map[string][]byte{"prices.yaml": invented["prices.yaml"], "outcomes.csv": []byte("agent,task,category,success\n")}
		_, rows, _ := bytes.Cut(invented["outcomes.csv"], []byte("\n"))
		for i := range copies {
			for row := range bytes.Lines(rows) {
				files["outcomes.csv"] = fmt.Appendf(files["outcomes.csv"], "%d-%s", i, row)
			}
			for name, data := range invented {
				if run, isTrace := strings.CutPrefix(name, "traces/"); isTrace && strings.HasSuffix(name, ".jsonl") {
					files[fmt.Sprintf("traces/%d-%s", i, run)] = bytes.ReplaceAll(data, []byte(`"sessionId":"`), fmt.Appendf(nil, `"sessionId":"%d-`, i))
				}
			}
		}
		kvitto.time(b, fmt.Sprintf("compare/%d runs", len(files)-2), folder(b, files), "compare traces --outcomes outcomes.csv --prices prices.yaml --html result.html")
	}
	for _, calls := range []int{50, 5000, 50_000} {
		var trace []byte
		for i := range calls {
			trace = fmt.Appendf(trace, `{"type":"assistant","sessionId":"s","timestamp":"2026-03-02T09:00:00Z","message":{"id":"m%d","model":"small",`+
				`"content":[{"type":"text","text":"%02000d"}],"usage":{"input_tokens":90,"output_tokens":700}}}`+"\n", i, i)
		}
		dir := folder(b, map[string][]byte{"run.jsonl": trace, "prices.yaml": invented["prices.yaml"]})
		kvitto.run(b, dir, "keygen", "--out", "agent.key")
		kvitto.time(b, fmt.Sprintf("import/%d calls", calls), dir, "import run.jsonl --key agent.key --out result --prices prices.yaml")
	}
	for _, steps := range []int{5, 5000, 50_000} {
		receipt, err := Receipt(receipts.HeaderOf("task"), protocol.NewKey(), steps)
		markettest.Check(b, err)
		kvitto.time(b, fmt.Sprintf("disclose/%d steps", steps), folder(b, map[string][]byte{"run": receipt.Bytes()}), "receipt disclose run --level audit --out result")
	}
	for _, size := range [][2]int{{10, 100}, {100, 1000}, {1000, 1000}} {
		dir, rows := folder(b, map[string][]byte{"table.csv": outcomeCSV(size[0], size[1])}), fmt.Sprintf("/%d agents, %d tasks", size[0], size[1])
		kvitto.time(b, "recompute"+rows, dir, "reputation recompute table.csv --out result.parquet")
		kvitto.time(b, "pick"+rows, dir, "route pick table.csv")
		kvitto.time(b, "replay"+rows, dir, "route replay table.csv --tasks 5000 --seeds 2 --policy default")
	}
}
