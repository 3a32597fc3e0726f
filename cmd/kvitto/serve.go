package main

import (
	"context"

	"example.com/kvitto/pipeline/eventlog/kafka"
	"example.com/kvitto/protocol"
	"example.com/kvitto/server"
)

// logFlags say where a market's log is.
type logFlags struct {
	Config string `placeholder:"FILE" help:"YAML file of flags. Variables such as KVITTO_KAFKA_USER override it, and flags override both."`
	Data   string `default:"kvitto-data" placeholder:"DIR" help:"Folder for keys, state and the embedded log (${default})."`
	Prefix string `default:"kvitto" help:"Start of the market's topic names."`

	Kafka         []string `group:"Kafka" placeholder:"BROKERS" help:"Use Kafka instead of the embedded log."`
	KafkaTLS      bool     `group:"Kafka" name:"kafka-tls" help:"Encrypt. Any of the next three implies it."`
	KafkaCA       string   `group:"Kafka" name:"kafka-ca" placeholder:"PEM" help:"Roots that certify the brokers, in place of the system's."`
	KafkaCert     string   `group:"Kafka" placeholder:"PEM" help:"Certificate for mutual TLS."`
	KafkaKey      string   `group:"Kafka" placeholder:"PEM" help:"Its key."`
	KafkaSASL     string   `group:"Kafka" name:"kafka-sasl" placeholder:"MECHANISM" help:"plain, scram-sha-256 or scram-sha-512."`
	KafkaUser     string   `group:"Kafka" placeholder:"NAME"`
	KafkaPassword string   `group:"Kafka" placeholder:"TEXT" help:"Better given in the environment or the file: others can read flags."`
	KafkaReplicas int      `group:"Kafka" placeholder:"N" help:"Copies of each new topic (3, or as many as there are brokers up)."`
}

func (f *logFlags) config() server.Config {
	return server.Config{Data: f.Data, Prefix: f.Prefix, Kafka: kafka.Config{
		Brokers: f.Kafka, TLS: f.KafkaTLS, CAFile: f.KafkaCA, CertFile: f.KafkaCert, KeyFile: f.KafkaKey,
		SASL: f.KafkaSASL, User: f.KafkaUser, Password: f.KafkaPassword, Replicas: f.KafkaReplicas,
	}}
}

type serveCmd struct {
	logFlags
	Roles         []server.Role `placeholder:"ROLE" help:"Run only these: ${roles}."`
	MetricsListen string        `placeholder:"HOST:PORT" help:"Serve /metrics and /healthz here too, with no credentials."`

	Listen      string `group:"Gateway" default:"${address}" placeholder:"HOST:PORT" help:"Address of the gateway (${default})."`
	TLSCert     string `group:"Gateway" name:"tls-cert" placeholder:"PEM" help:"Serve HTTPS with this certificate."`
	TLSKey      string `group:"Gateway" name:"tls-key" placeholder:"PEM" help:"Its key."`
	OpenReads   bool   `group:"Gateway" help:"Let strangers read what is public. On loopback they always can."`
	SenderRate  uint32 `group:"Gateway" placeholder:"N" help:"Events a second from one key (1000)."`
	AddressRate uint32 `group:"Gateway" placeholder:"N" help:"Requests a second from one address other than loopback (2000)."`
	MaxBacklog  uint32 `group:"Gateway" placeholder:"N" help:"Unverified events past which new tasks are turned away (1000000)."`

	Partitions   int      `group:"A new market" placeholder:"N" help:"How many workers can share the load (8)."`
	AllowVersion []string `group:"A new market" placeholder:"FORMAT/V" help:"Accept a withdrawn prover version, such as risc0/1.2."`
	Economy      string   `group:"A new market" placeholder:"FILE" help:"Fees, stakes, audits and onboarding, in YAML."`

	TrustAuthority []protocol.Digest `group:"A new market" placeholder:"HEX" help:"Accept attestations under the root certificate with this SHA-256, for tests."`
}

func (c *serveCmd) Run(ctx context.Context, out *console) error {
	if err := checkVersions(c.AllowVersion); err != nil {
		return err
	}
	config := c.config()
	config.Roles, config.Listen, config.MetricsListen = c.Roles, c.Listen, c.MetricsListen
	config.TLSCert, config.TLSKey, config.OpenReads = c.TLSCert, c.TLSKey, c.OpenReads
	config.Limits = server.Limits{SenderRate: int(c.SenderRate), AddressRate: int(c.AddressRate), Backlog: int64(c.MaxBacklog)}
	config.Settings = protocol.Settings{Partitions: c.Partitions, Trust: protocol.Trust{AllowVersions: c.AllowVersion, Authorities: c.TrustAuthority}}
	if err := readEconomy(c.Economy, &config.Settings.Economy); err != nil {
		return err
	}
	node, err := server.Open(ctx, config)
	if err != nil {
		return err
	}
	out.result(map[string]any{"market": node.Market.Market, "url": node.URL, "metrics": node.MetricsURL}, func() {})
	out.notef("market %v, data in %s", node.Market.Market, c.Data)
	if node.URL != "" {
		out.notef("listening on %s, with the dashboard", node.URL)
	}
	return node.Run(ctx)
}
