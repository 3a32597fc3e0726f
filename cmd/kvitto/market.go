package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/yamlfile"
	"example.com/kvitto/protocol"
)

type marketCmd struct {
	Show       marketShowCmd       `cmd:"" help:"Show the market's ID and settings."`
	Configure  marketConfigureCmd  `cmd:"" help:"As the operator, change the settings."`
	Token      marketTokenCmd      `cmd:"" help:"Make a token that reads as a key does, and signs nothing."`
	Checkpoint marketCheckpointCmd `cmd:"" help:"Print the latest signed checkpoint."`
}

type marketShowCmd struct{ gatewayFlags }

func (c *marketShowCmd) Run(ctx context.Context, out *console) error {
	market, err := client.New(c.Server).Market(ctx)
	if err != nil {
		return err
	}
	market.Settings.Economy = market.Settings.Economy.OrDefault()
	return out.document(market)
}

// readEconomy lays the fields of a file, if one is named, over an economy.
func readEconomy(path string, economy *protocol.Economy) error {
	if path == "" {
		return nil
	}
	text, err := readFile(path)
	if err != nil {
		return err
	}
	if _, err := yamlfile.Decode(text, economy); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

type marketConfigureCmd struct {
	signerFlags
	Economy           string               `placeholder:"FILE" help:"Fees, stakes, audits and onboarding, in YAML. What it leaves out stays."`
	AllowVersion      []string             `placeholder:"FORMAT/V" help:"Accept a withdrawn prover version, such as risc0/1.2."`
	RefuseVersion     []string             `placeholder:"FORMAT/V" help:"Stop accepting one."`
	TrustAuthority    []protocol.Digest    `placeholder:"HEX" help:"Accept attestations under the root certificate with this SHA-256, for tests."`
	DistrustAuthority []protocol.Digest    `placeholder:"HEX" help:"Stop accepting them."`
	AddValidator      []protocol.PublicKey `placeholder:"HEX" help:"Let this key verify and tick."`
	RemoveValidator   []protocol.PublicKey `placeholder:"HEX" help:"Stop trusting a validator."`
	Auditor           protocol.PublicKey   `placeholder:"HEX" help:"Let this key draw the audits."`
	Router            protocol.PublicKey   `placeholder:"HEX" help:"Let this key propose routes."`
}

// checkVersions refuses entries that would allow nothing.
func checkVersions(entries []string) error {
	for _, entry := range entries {
		if format, version, _ := strings.Cut(entry, "/"); format == "" || version == "" {
			return fmt.Errorf("--allow-version: %q is not a format and a version, such as risc0/1.2", entry)
		}
	}
	return nil
}

func (c *marketConfigureCmd) Run(ctx context.Context, out *console) error {
	if err := checkVersions(c.AllowVersion); err != nil {
		return err
	}
	operator, err := c.agent(ctx)
	if err != nil {
		return err
	}
	return out.outcome(operator.Configure(ctx, func(s *protocol.Settings) error {
		for _, entry := range c.RefuseVersion {
			if !slices.Contains(s.Trust.AllowVersions, entry) {
				return fmt.Errorf("--refuse-version: %q is not among the market's exceptions, %q", entry, s.Trust.AllowVersions)
			}
		}
		s.Trust.AllowVersions = edit(s.Trust.AllowVersions, c.AllowVersion, c.RefuseVersion)
		s.Trust.Authorities = edit(s.Trust.Authorities, c.TrustAuthority, c.DistrustAuthority)
		s.Validators = edit(s.Validators, c.AddValidator, c.RemoveValidator)
		if !c.Router.IsZero() {
			s.Router = c.Router
		}
		if !c.Auditor.IsZero() {
			s.Auditor = c.Auditor
		}
		return readEconomy(c.Economy, &s.Economy)
	}))
}

func edit[T comparable](set, add, remove []T) []T {
	return append(slices.DeleteFunc(set, func(member T) bool {
		return slices.Contains(add, member) || slices.Contains(remove, member)
	}), add...)
}

type marketTokenCmd struct {
	signerFlags
	For protocol.Duration `default:"1d" placeholder:"DURATION" help:"How long it holds (${default})."`
}

func (c *marketTokenCmd) Run(ctx context.Context, out *console) error {
	agent, err := c.agent(ctx)
	if err != nil {
		return err
	}
	expires := protocol.TimeOf(time.Now()).Add(c.For)
	token := agent.Key.Token(agent.Market, expires)
	out.result(map[string]any{"token": token, "agent": agent.Name, "expires": expires}, func() { out.linef("%s", token) })
	return nil
}

type marketCheckpointCmd struct {
	readerFlags
	Since string `placeholder:"FILE" help:"An earlier checkpoint, which this one must extend."`
}

func (c *marketCheckpointCmd) Run(ctx context.Context, out *console) error {
	earlier, err := readOptional(c.Since)
	if err != nil {
		return err
	}
	reader, err := c.reader(ctx)
	if err != nil {
		return err
	}
	note, err := reader.CheckpointAfter(ctx, string(earlier))
	if err == nil {
		out.result(map[string]string{"note": note}, func() { _, _ = out.out.WriteString(note) })
	}
	return err
}
