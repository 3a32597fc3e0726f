package replica_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/lifecycle"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/pipeline/replica"
	"example.com/kvitto/protocol"
	"example.com/kvitto/server"
)

// withoutTicks starts a market whose journal rests between events.
func withoutTicks(t *testing.T) *markettest.Node {
	n := markettest.New(t, server.RoleGateway, server.RoleWorker, server.RoleReplica)
	n.Fund(100)
	return n
}

func start(t *testing.T, market *topics.Market) *replica.Replica {
	r, err := replica.Open(market, "state", vfs.NewMem())
	markettest.Check(t, err)
	t.Cleanup(func() { markettest.Check(t, r.Close()) })
	markettest.Go(t, r.Run)
	return r
}

func progress(t *testing.T, r *replica.Replica) (p lifecycle.Progress) {
	markettest.Check(t, r.Inspect(func(m *lifecycle.Machine, _ *state.Tx) {
		markettest.Check(t, protocol.Decode(protocol.Encode(m.Progress), &p))
	}))
	return p
}

func TestReplicasAgree(t *testing.T) {
	n := withoutTicks(t)
	beside := start(t, n.Market)
	for i := range 20 {
		job := n.Job(5, i%2)
		n.Send(append(job, job[2])...)
	}
	n.WantBalances(50, 50)
	// This one applies the whole journal in one commit.
	afterwards := start(t, n.Market)
	markettest.Eventually(t, "the replicas to reach one state", func() bool {
		want := progress(t, n.Replica)
		return reflect.DeepEqual(progress(t, beside), want) && reflect.DeepEqual(progress(t, afterwards), want)
	})
	for _, stream := range protocol.Streams {
		if got := len(markettest.Outputs(t, n.Market.Set, stream)); stream == protocol.StreamVerdicts && got != 20 {
			t.Errorf("got %d verdicts", got)
		}
	}
}

// The ticker starts no window beyond Published.
func TestPublishedSurvivesARepeatAtTheEndOfTheTopic(t *testing.T) {
	n := withoutTicks(t)
	n.Send(n.Agreement(n.Terms(5))...)
	want := progress(t, n.Replica).Transitions
	markettest.Eventually(t, "the transitions to be published", func() bool { return n.Replica.Published() == want })
	transitions := n.Market.Output(protocol.StreamTransitions)
	_, err := n.Market.Log.Append(n.Ctx, transitions, markettest.Records(t, n.Market.Log, transitions)[0])
	markettest.Check(t, err)
	n.Restart()
	markettest.Eventually(t, "the replica to know what it published", func() bool { return n.Replica.Published() == want })
}

// withJournalOnly returns a market that has a node's journal and none of its outputs.
func withJournalOnly(t *testing.T, n *markettest.Node) *topics.Market {
	market := *n.Market
	market.Prefix = "copy"
	markettest.Check(t, market.Log.Create(n.Ctx, market.All(1)...))
	_, err := market.Log.Append(n.Ctx, market.Journal(), markettest.Records(t, market.Log, n.Market.Journal())...)
	markettest.Check(t, err)
	return &market
}

func TestAStateAheadOfItsTopicsDoesNotRun(t *testing.T) {
	n := withoutTicks(t)
	market := withJournalOnly(t, n)
	r, err := replica.Open(market, "state", vfs.NewMem())
	markettest.Check(t, err)
	defer r.Close()
	for _, record := range markettest.Records(t, market.Log, market.Journal()) {
		markettest.Check(t, r.Apply([]*lifecycle.Record{lifecycle.Read(record.Offset, record.Value)}))
	}
	if err := r.Run(n.Ctx); err == nil || !strings.Contains(err.Error(), "delete the state folder") {
		t.Errorf("got %v", err)
	}
}

func TestAuditSeesAForgeryBeforeARepeat(t *testing.T) {
	n := withoutTicks(t)
	market := withJournalOnly(t, n)
	records := markettest.Records(t, market.Log, n.Market.Output(protocol.StreamTransitions))
	records[1].Value = []byte(`{"seq":2}`)
	_, err := market.Log.Append(n.Ctx, market.Output(protocol.StreamTransitions), append(records, records[0])...)
	markettest.Check(t, err)
	audit, err := replica.Replay(n.Ctx, market, t.TempDir(), nil, func(_, _ int64) {})
	markettest.Check(t, err)
	if len(audit.Faults) != 1 || !strings.HasPrefix(audit.Faults[0], "number 2 ") {
		t.Errorf("got %q", audit.Faults)
	}
}

func TestAClosedReplicaCannotBeInspected(t *testing.T) {
	n := withoutTicks(t)
	n.Stop()
	if err := n.Replica.Inspect(func(*lifecycle.Machine, *state.Tx) { t.Error("the closed store was offered") }); err == nil {
		t.Error("got no error")
	}
}
