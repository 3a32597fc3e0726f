package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/kvitto/internal/kafkatest"
	"example.com/kvitto/internal/testcert"
	"example.com/kvitto/pipeline/eventlog"
	"example.com/kvitto/pipeline/eventlog/logtest"
)

func driverOf(config Config) logtest.Driver {
	return func(t testing.TB) func() (eventlog.Log, error) {
		return func() (eventlog.Log, error) { return Open(t.Context(), config) }
	}
}

func TestTLSAndSASL(t *testing.T) {
	broker := kafkatest.New(t)
	certificate, withKey := testcert.New(t)
	_, stranger := testcert.New(t)
	mutual, sasl := []string{fmt.Sprint("127.0.0.1:", broker.Port+2)}, []string{fmt.Sprint("127.0.0.1:", broker.Port+3)}
	const scram = "org.apache.kafka.common.security.scram.ScramLoginModule required;"
	broker.Env = []string{
		"KAFKA_LISTENERS=SSL://" + mutual[0] + ",SASL_SSL://" + sasl[0],
		"KAFKA_FORMAT=--add-scram SCRAM-SHA-256=[name=ada,password=secret] --add-scram SCRAM-SHA-512=[name=ada,password=secret]",
		"KAFKA_SETTINGS=" + strings.Join([]string{
			"ssl.keystore.type=PEM", "ssl.keystore.location=" + withKey, "ssl.truststore.type=PEM", "ssl.truststore.location=" + certificate,
			"listener.name.ssl.ssl.client.auth=required", "sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
			`listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_ada="secret";`,
			"listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=" + scram, "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=" + scram,
		}, "\n"),
	}
	broker.Start()
	login := func(mechanism, password string) Config {
		return Config{Brokers: sasl, CAFile: certificate, SASL: mechanism, User: "ada", Password: password}
	}
	for name, config := range map[string]Config{
		"mutual TLS": {Brokers: mutual, CAFile: certificate, CertFile: withKey, KeyFile: withKey},
		"PLAIN":      login("plain", "secret"), "SCRAM 256": login("scram-sha-256", "secret"), "SCRAM 512": login("SCRAM-SHA-512", "secret"),
	} {
		t.Run(name, func(t *testing.T) {
			f := logtest.NewFixture(t, driverOf(config), 1)
			records, joined := logtest.Records(3, 10), errors.New("joined")
			f.Append(0, records...)
			f.WantRecords(f.ReadAll(0), 0, records)
			f.WantError(f.Log.Share(f.Ctx, f.Topic, f.Topic, func(ctx context.Context, c eventlog.Claim) error {
				return errors.Join(c.Commit(ctx, 1), joined)
			}), joined)
		})
	}
	for want, config := range map[string]Config{
		"SASL Authentication Failed": login("scram-sha-512", "guess"),
		"unknown authority":          {Brokers: mutual, TLS: true},
		"cannot connect to Kafka":    {Brokers: mutual, CAFile: certificate, CertFile: stranger, KeyFile: stranger},
		"in the clear":               {Brokers: sasl, SASL: "plain", User: "ada", Password: "secret"},
	} {
		if _, err := Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
