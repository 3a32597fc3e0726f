package kafka

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	kafkago "github.com/segmentio/kafka-go"

	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/pipeline/eventlog/logtest"
)

// onBrokers is a driver that deletes the topics which its test created.
func onBrokers(t testing.TB) func() (eventlog.Log, error) {
	config := Config{Brokers: logtest.Brokers(t)}
	var topics createdTopics
	t.Cleanup(func() { topics.delete(t, config) })
	return func() (eventlog.Log, error) {
		log, err := Open(t.Context(), config)
		return tidyLog{log, &topics}, err
	}
}

func TestConformance(t *testing.T) {
	logtest.Brokers(t)
	logtest.Run(t, onBrokers)
}

func BenchmarkLog(b *testing.B) { logtest.Benchmark(b, onBrokers) }

func TestOpenNamesWhatDoesNotAnswer(t *testing.T) {
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	closed := listen(t)
	if err := closed.Close(); err != nil {
		t.Fatal(err)
	}
	for name, address := range map[string]net.Addr{"closed port": closed.Addr(), "web server": web.Listener.Addr()} {
		_, err := Open(t.Context(), Config{Brokers: []string{address.String()}})
		if want := "cannot connect to Kafka at " + address.String(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	if _, err := Open(t.Context(), Config{}); err == nil {
		t.Error("opened without brokers")
	}
}

func TestPartitionForAgreesWithKafkaGo(t *testing.T) {
	indexes := make([]int, 1009)
	for i := range indexes {
		indexes[i] = i
	}
	for size := range 300 {
		key := logtest.Records(1, size)[0].Value
		want := kafkago.Murmur2Balancer{}.Balance(kafkago.Message{Key: key}, indexes...)
		if got := eventlog.PartitionFor(key, len(indexes)); got != want {
			t.Errorf("key %x goes to %d, want %d", key, got, want)
		}
	}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	return listener
}
