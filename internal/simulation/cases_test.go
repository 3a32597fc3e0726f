package simulation

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/protocol/merkle"
	"example.com/kvitto/verifiers/casefile"
)

// TestEveryTrueStoryPassesAsACaseFile holds the lifecycle and the case file's
// books, which are written apart, to each other.
func TestEveryTrueStoryPassesAsACaseFile(t *testing.T) {
	c := newCrowd(t, *seed, map[protocol.Change]int{})
	for c.sent < eventsPerSeed/2 {
		c.step()
	}
	c.finish()
	c.checkCases()
}

// checkCases checks the case file of each task that has closed.
func (w *world) checkCases() {
	texts := make([][]byte, len(w.story))
	for i := range w.story {
		texts[i], _ = json.Marshal(&w.story[i])
	}
	tree := merkle.New(merkle.Leaves(nil, texts))
	checkpoint := protocol.Checkpoint{Market: w.machine.Market, Size: int64(len(texts)), Root: protocol.Digest(tree.Root())}
	for id, d := range w.open {
		file := protocol.CaseFile{Format: protocol.CaseFormat, Task: id, Genesis: w.journal[0], Checkpoint: checkpoint.Sign(w.keys[protocol.Validator])}
		for i := range w.story {
			t := &w.story[i]
			if t.Task != id && t.Key.IsZero() && !d.cameFrom(t) {
				continue
			}
			record := protocol.CaseRecord{Transition: string(texts[i])}
			for _, hash := range tree.Path(i) {
				record.Path = append(record.Path, protocol.Digest(hash))
			}
			if t.Clock != nil || t.OfListing() {
				record.Event = w.submissions[t.Source.Partition][t.Source.Offset].Value
			}
			file.Records = append(file.Records, record)
		}
		data, err := json.Marshal(file)
		w.check(err)
		if report := casefile.Check(w.worker.Verifier, data, w.machine.Market); d.State.Closed() != (report.Result == protocol.Pass) || report.Result == protocol.Invalid {
			w.check(fmt.Errorf("the case file of a task that is %s is judged %s: %v", d.State, report.Result, report.Reasons))
		}
	}
}

// checkDecoding holds the services' fast reader of outputs to encoding/json.
func (w *world) checkDecoding() {
	for i := range w.story {
		var fast, standard protocol.Transition
		text, err := json.Marshal(&w.story[i])
		w.check(errors.Join(err, topics.Output{JSON: text}.Decode(&fast), json.Unmarshal(text, &standard)))
		if !reflect.DeepEqual(fast, standard) {
			w.check(fmt.Errorf("%s was read as %+v", text, fast))
		}
	}
}
