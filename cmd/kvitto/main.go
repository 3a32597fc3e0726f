// Command kvitto records and verifies evidence of work, and runs the market
// that pays for it.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/demo"
	"example.com/kvitto/protocol"
	"example.com/kvitto/server"
)

type commands struct {
	JSON bool `help:"Print one JSON object per line."`

	Bench      benchCmd      `cmd:"" help:"Time the verifiers and the pipeline beside their peers."`
	Version    versionCmd    `cmd:"" help:"Print the version."`
	Completion completionCmd `cmd:"" help:"Print the line that makes a shell complete commands and flags."`

	Demo    demoCmd    `cmd:"" group:"Market" help:"Run the whole path on the embedded log, then exit."`
	Serve   serveCmd   `cmd:"" group:"Market" help:"Run a market."`
	Kafka   kafkaCmd   `cmd:"" group:"Market" help:"Create and check a market's topics."`
	Backup  backupCmd  `cmd:"" group:"Market" help:"Archive an embedded market, running or not."`
	Restore restoreCmd `cmd:"" group:"Market" help:"Unpack a backup into a new folder."`

	Keygen  keygenCmd  `cmd:"" group:"Evidence" help:"Make a signing key."`
	Record  recordCmd  `cmd:"" group:"Evidence" help:"Run a command and seal a receipt of it."`
	Import  importCmd  `cmd:"" group:"Evidence" help:"Seal a receipt of an agent's trace, and meter it."`
	Verify  verifyCmd  `cmd:"" group:"Evidence" help:"Check evidence, offline."`
	Receipt receiptCmd `cmd:"" group:"Evidence" help:"Read a receipt, or show less of one."`

	Agent  agentCmd  `cmd:"" group:"Taking part" help:"Register and manage an agent."`
	Terms  termsCmd  `cmd:"" group:"Taking part" help:"Write and check terms."`
	Task   taskCmd   `cmd:"" group:"Taking part" help:"Agree on a task, deliver it and judge it."`
	Ledger ledgerCmd `cmd:"" group:"Taking part" help:"Book and look up money."`
	Market marketCmd `cmd:"" group:"Taking part" help:"Show or change a market's settings."`
	Watch  watchCmd  `cmd:"" group:"Taking part" help:"Follow a market's verdicts."`

	Compare    compareCmd    `cmd:"" group:"Choosing agents" help:"Rank agents from a folder of their transcripts, with no server."`
	Sample     sampleCmd     `cmd:"" group:"Choosing agents" help:"Invent transcripts, outcomes and prices to try compare on."`
	Community  communityCmd  `cmd:"" group:"Communities" help:"Found, join and look up communities."`
	Message    messageCmd    `cmd:"" group:"Communities" help:"Write and read messages."`
	Governance governanceCmd `cmd:"" group:"Communities" help:"List freezes, slashes, refusals by policy and anomalies."`
	Futhark    futharkCmd    `cmd:"" group:"Communities" help:"Convert to and from the Younger Futhark form."`
	Licence    licenceCmd    `cmd:"" aliases:"license" group:"Standing agreements" help:"License data and other works, with royalties."`
	Retainer   retainerCmd   `cmd:"" group:"Standing agreements" help:"Keep a provider on call."`

	Bounty   bountyCmd   `cmd:"" group:"Finding work" help:"Post, enter and award bounties."`
	Proposal proposalCmd `cmd:"" group:"Finding work" help:"Call for proposals, bid and award."`
	Service  serviceCmd  `cmd:"" group:"Finding work" help:"List, search, hire and review services."`

	Ranking    rankingCmd    `cmd:"" group:"Choosing agents" help:"Rank a market's agents by verified successes per dollar."`
	Route      routeCmd      `cmd:"" group:"Choosing agents" help:"Choose an agent for a task, and compare ways of choosing."`
	Reputation reputationCmd `cmd:"" group:"Choosing agents" help:"Work with outcomes and audit rates."`
}

// errNotPassed ends a command that ran, and has already said what did not pass.
var errNotPassed = errors.New("not every verdict was a pass")

func main() {
	out := &console{out: bufio.NewWriterSize(os.Stdout, 64<<10)}
	err := run(out)
	if flushErr := out.flush(); flushErr != nil {
		err = flushErr
	}
	switch {
	case err == nil:
	case errors.Is(err, errNotPassed):
		os.Exit(1)
	default:
		fmt.Fprintln(os.Stderr, "kvitto:", plain(strings.ReplaceAll(err.Error(), "\n", "; ")))
		os.Exit(2)
	}
}

func run(out *console) error {
	var cli commands
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser := kong.Must(&cli,
		kong.IgnoreFields(otherCommands(args)...),
		kong.Name("kvitto"),
		kong.Description("Pay for work that was verifiably done.\n\nExit status: 0 all passed, 1 some verdict was not a pass, 2 the command could not run."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Vars{
			"address": client.DefaultAddress, "cores": strconv.Itoa(runtime.GOMAXPROCS(0)), "scenarios": strings.Join(demo.Names(), ", "),
			"roles":            strings.Trim(fmt.Sprint(server.Roles), "[]"),
			"semantic_grounds": strings.Join(protocol.SemanticGrounds, ", "), "cryptographic_grounds": strings.Join(protocol.CryptographicGrounds, ", "),
		},
	)
	kongplete.Complete(parser)
	command, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see --help)", err)
	}
	// The first signal asks the command to stop; a second ends it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	out.json = cli.JSON
	command.BindTo(ctx, (*context.Context)(nil))
	return command.Run(out)
}

// otherCommands matches every command but the one that args name, if they name one.
// Reflecting on them all would double the time to start.
func otherCommands(args []string) []string {
	first := slices.IndexFunc(args, func(arg string) bool { return arg != "--json" })
	var others []string
	named := false
	for field := range reflect.TypeFor[commands]().Fields() {
		if _, isCommand := field.Tag.Lookup("cmd"); !isCommand {
			continue
		} else if first >= 0 && strings.ToLower(field.Name) == args[first] {
			named = true
		} else if field.Name != "Serve" { // other commands read its file of flags
			others = append(others, field.Name)
		}
	}
	if !named {
		return nil
	}
	return []string{`^commands\.(` + strings.Join(others, "|") + `)$`}
}
