package bench

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/pipeline/eventlog/logtest"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/server"
)

var marketTasks = flag.Int("tasks", 10_000, "settled tasks in the smaller market of BenchmarkMarket; the larger has ten times as many")

// A hall is a floor with every role, as kvitto serve runs it.
type hall struct {
	*floor
	kvitto   program
	supplier *supplier
	gateway  *client.Client
	last     *protocol.SignedEvent
}

func openHall(b *testing.B, config server.Config) *hall {
	config.Listen = "127.0.0.1:0"
	f, err := openFloor(config, func(err error) { panic(err) })
	markettest.Check(b, err)
	b.Cleanup(f.remove)
	f.config.Listen = strings.TrimPrefix(f.URL, "http://")
	s, _ := receiptSupplier()
	return &hall{floor: f, supplier: s, gateway: client.New(f.URL).ReadingAs(f.Market.Market, f.Operator.Key)}
}

// awaitView returns once the gateway shows every published transition.
func (h *hall) awaitView(b *testing.B) {
	for _, err := range h.gateway.Transitions(h.ctx, h.Replica.Published()-1) {
		markettest.Check(b, err)
		return
	}
}

func (h *hall) ready(b *testing.B, tasks int) []*protocol.SignedEvent {
	deliveries, _ := h.commit(h.supplier, tasks)
	h.last = deliveries[0]
	h.awaitView(b)
	return deliveries
}

// overHTTP returns once the gateway has answered a submission with its verdict.
func (h *hall) overHTTP(event *protocol.SignedEvent) error {
	ack, err := h.gateway.Send(h.ctx, event)
	if err == nil && ack.Verdict.Result != protocol.Pass {
		return errors.New("valid work did not pass")
	}
	return err
}

// overTopics returns a producer that waits until a subscriber has read the verdict.
func (h *hall) overTopics(b *testing.B) func(*protocol.SignedEvent) error {
	var waiting sync.Map
	after, err := h.Market.Last(h.ctx, protocol.StreamVerdicts)
	markettest.Check(b, err)
	go func() {
		_ = h.Market.Follow(b.Context(), protocol.StreamVerdicts, after, func(outputs []topics.Output) error {
			for _, output := range outputs {
				var verdict struct{ Event protocol.Digest }
				_ = json.Unmarshal(output.JSON, &verdict)
				if heard, found := waiting.Load(verdict.Event); found {
					close(heard.(chan struct{}))
				}
			}
			return nil
		})
	}()
	return func(event *protocol.SignedEvent) error {
		heard := make(chan struct{})
		waiting.Store(event.ID, heard)
		_, err := h.Market.Send(h.ctx, &event.Header, event.Bytes())
		if err == nil {
			<-heard
		}
		return err
	}
}

// load finds how many submissions a second many senders get through. Then it offers half
// of that on a fixed schedule, and times each from when it was due.
func (h *hall) load(b *testing.B, send func(*protocol.SignedEvent) error) {
	const tasks, senders = 10_000, 512
	var flood, paced errgroup.Group
	flood.SetLimit(senders)
	deliveries, start := h.ready(b, tasks), time.Now()
	for _, event := range deliveries {
		flood.Go(func() error { return send(event) })
	}
	markettest.Check(b, flood.Wait())
	each := time.Since(start) / tasks

	deliveries, start = h.ready(b, tasks), time.Now()
	waits := make([]time.Duration, tasks)
	for i, event := range deliveries {
		due := start.Add(2 * each * time.Duration(i))
		time.Sleep(time.Until(due))
		paced.Go(func() error {
			defer func() { waits[i] = time.Since(due) }()
			return send(event)
		})
	}
	markettest.Check(b, paced.Wait())
	h.awaitSettlement()
	slices.Sort(waits)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1/each.Seconds(), "tasks/s")
	b.ReportMetric(waits[tasks/2].Seconds()*1e3, "p50-ms")
	b.ReportMetric(waits[tasks*99/100].Seconds()*1e3, "p99-ms")
}

// BenchmarkLoad takes 64-step receipts from submission to verdict. The senders, and a broker, share the node's cores.
// Run it with -benchtime 1x.
func BenchmarkLoad(b *testing.B) {
	for _, log := range []string{"embedded", "kafka"} {
		b.Run(log, func(b *testing.B) {
			config := server.Config{Prefix: "bench-" + strings.ToLower(rand.Text())}
			if log == "kafka" {
				config.Kafka.Brokers = logtest.Brokers(b)
			}
			h := openHall(b, config)
			b.Run("topics", func(b *testing.B) { h.load(b, h.overTopics(b)) })
			b.Run("http", func(b *testing.B) { h.load(b, h.overHTTP) })
		})
	}
}

// BenchmarkMarket times look-ups, exports, restarts and replays on a market of two sizes.
func BenchmarkMarket(b *testing.B) {
	h := openHall(b, server.Config{})
	h.kvitto = build(b)
	for _, tasks := range []int{*marketTasks, 10 * *marketTasks} {
		for int(h.orders.Load()) < tasks {
			h.append(h.partition(h.ready(b, *marketTasks)))
			h.awaitSettlement()
		}
		h.awaitView(b)
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			h.lookUps(b)
			h.commands(b)
		})
	}
}

func (h *hall) lookUps(b *testing.B) {
	names := strings.NewReplacer("TASK", h.last.Task.String(), "EVENT", h.last.ID.String(), "AGENT", h.last.Sender)
	for path := range strings.FieldsSeq(`tasks tasks/TASK tasks/TASK/receipts tasks/TASK/case agents/AGENT agents/AGENT/inbox agents/buyer/inbox
		agents/AGENT/history events/EVENT/oacp postings checkpoint tally ranking posteriors.arrows outcomes.parquet listings licences communities governance/latest`) {
		timed(b, "http/"+strings.ReplaceAll(path, "/", " "), 1, func(b *testing.B) {
			request, _ := http.NewRequest(http.MethodGet, h.URL+"/v1/"+names.Replace(path), nil)
			request.Header.Set("Authorization", "Bearer "+h.gateway.Token())
			response, err := h.gateway.HTTP.Do(request)
			markettest.Check(b, err)
			defer response.Body.Close()
			if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
				b.Fatal(response.Status, err)
			}
		})
	}
}

func (h *hall) commands(b *testing.B) {
	dir, data := b.TempDir(), " --data "+h.config.Data
	online := fmt.Sprintf(" --server %s --key %s", h.URL, filepath.Join(h.config.Data, server.OperatorKeyFile))
	h.kvitto.run(b, dir, strings.Fields(fmt.Sprint("task case ", h.last.Task, " --out case", online))...)
	for _, c := range [][2]string{
		{"task show", "task show " + h.last.Task.String() + online},
		{"task case", "task case --out result " + h.last.Task.String() + online},
		{"verify case", "verify case case"},
		{"ranking", "ranking" + online},
		{"ledger export", "ledger export --out result.parquet" + online},
		{"reputation export", "reputation export " + h.last.Sender + " --out result --agent-id 1 --base-url https://example.com --registry eip155:1:0x" + strings.Repeat("1", 40) + online},
		{"backup", "backup --out result --server " + h.URL + data},
	} {
		h.kvitto.time(b, c[0], dir, c[1])
	}
	restart := func(lose ...string) func(*testing.B) {
		return func(b *testing.B) {
			h.gateway.HTTP.CloseIdleConnections()
			h.stop()
			for _, folder := range lose {
				markettest.Check(b, os.RemoveAll(filepath.Join(h.config.Data, folder)))
			}
			markettest.Check(b, h.start())
			h.awaitSettlement()
			h.awaitView(b)
		}
	}
	timed(b, "restart", 1, restart())
	timed(b, "rebuild the state", 1, restart("state"))
	timed(b, "rebuild the view", 1, restart("view"))
	h.stop()
	h.kvitto.time(b, "ledger audit", dir, "ledger audit"+data)
	h.kvitto.time(b, "recompute", dir, "reputation recompute"+data)
	markettest.Check(b, h.start())
}
