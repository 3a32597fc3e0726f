package main

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"example.com/kvitto/client"
	"example.com/kvitto/lifecycle/exchange/licence"
	"example.com/kvitto/protocol"
)

type licenceCmd struct {
	New   licenceNewCmd   `cmd:"" help:"Write terms for a licence, to offer with kvitto task."`
	Text  licenceTextCmd  `cmd:"" help:"Print the legal text of a licence, or of the draft on the table."`
	Show  licenceShowCmd  `cmd:"" help:"Show where a licence stands, and its history."`
	List  licenceListCmd  `cmd:"" help:"List licences, newest first."`
	Holds licenceHoldsCmd `cmd:"" help:"Ask whether an agent holds a right now. Exits with 1 if not."`

	Acknowledge licenceAcknowledgeCmd `cmd:"" help:"As the holder, confirm that the asset arrived."`
	Transfer    licenceTransferCmd    `cmd:"" help:"As the holder, offer the licence to another agent."`
	Take        licenceTakeCmd        `cmd:"" help:"Take a licence that is offered to you, with its fees."`
	Surrender   licenceSurrenderCmd   `cmd:"" help:"As the holder, end the licence and its fees."`
	Revoke      licenceRevokeCmd      `cmd:"" help:"Revoke a licence, on a ground that its terms list."`
	Approve     licenceApproveCmd     `cmd:"" help:"As the licensor, approve a derivative."`
	Derive      licenceDeriveCmd      `cmd:"" help:"Register an asset as a derivative, under licences that you hold."`
	Report      licenceReportCmd      `cmd:"" help:"Report revenue from outside the market, and pay its shares."`
}

//go:embed licence.yaml
var licenceTemplate string

type licenceNewCmd struct {
	Licensee string         `default:"licensee" placeholder:"AGENT" help:"Who pays."`
	Licensor string         `default:"licensor" placeholder:"AGENT" help:"Whose asset it is."`
	Price    protocol.Money `default:"1" placeholder:"AMOUNT" help:"The upfront fee."`
	Content  string         `placeholder:"FILE" help:"Accept no other deliverable than this file."`
	ByDigest bool           `help:"Pay for the file's digest alone, as for one over 8 MiB, and take the file some other way."`
	templateFlags
	Asset string `arg:"" help:"The licensor's name for what is licensed."`
}

func (c *licenceNewCmd) Run(out *console) error {
	acceptance, deliverable := anyDeliverable, "inline"
	if c.ByDigest && c.Content == "" {
		return errors.New("--by-digest needs --content, or any digest would be paid for")
	}
	if c.Content != "" {
		file, err := os.Open(c.Content)
		if err != nil {
			return err
		}
		defer file.Close()
		digest := sha256.New()
		size, err := io.Copy(digest, file)
		if err != nil {
			return err
		}
		// The digest is in the terms, so quoting it proves nothing: the bytes are asked for if they fit in an event.
		if c.ByDigest || size > protocol.MaxSubmissionBytes/2 {
			deliverable = "required"
			out.notef("These terms pay for a digest, and not for the file. Get the file before you offer them, or name yourself as an evaluator.")
		}
		acceptance = fmt.Sprintf("deliverable.digest == '%x'", digest.Sum(nil))
	}
	return c.write(out, fmt.Appendf(nil, licenceTemplate, c.Licensee, c.Licensor, c.Price, c.Asset, acceptance, deliverable))
}

type licenceTextCmd struct{ aboutTask }

func (c *licenceTextCmd) Run(ctx context.Context, out *console) error {
	text, err := c.text(ctx, out)
	if err == nil {
		out.result(map[string]any{"text": text, "digest": protocol.Hash([]byte(text))}, func() {
			for line := range strings.Lines(text) {
				out.linef("%s", strings.TrimSuffix(line, "\n"))
			}
		})
	}
	return err
}

func (c *licenceTextCmd) text(ctx context.Context, out *console) (string, error) {
	file, err := lookUp(ctx, &c.aboutTask, (*client.Client).Licence)
	if reason, _ := errors.AsType[*protocol.Reason](err); reason == nil || reason.Code != protocol.CodeNotFound {
		if err != nil {
			return "", err
		}
		return licence.Text(&file.Record), nil
	}
	task, err := lookUp(ctx, &c.aboutTask, (*client.Client).Task)
	if err != nil {
		return "", err
	}
	terms := task.OnTable()
	if terms.Licence == nil {
		return "", fmt.Errorf("task %v sells no licence", c.ID)
	}
	out.notef("No licence has been minted: this text grants nothing.")
	return licence.Text(new(licence.Draft(task.ID, terms.Digest(), terms))), nil
}

type licenceShowCmd struct{ aboutTask }

func (c *licenceShowCmd) Run(ctx context.Context, out *console) error {
	file, err := lookUp(ctx, &c.aboutTask, (*client.Client).Licence)
	if err != nil {
		return err
	}
	out.result(file, func() {
		out.table(licenceHeader, [][]any{licenceRow(file.Licence)})
		out.linef("")
		for _, ancestor := range file.Record.Lineage {
			out.linef("Derives from %s/%s, whose share is %v.", ancestor.Licensor, ancestor.Asset, ancestor.Share)
		}
		out.story(file.History)
	})
	return nil
}

const licenceHeader = "LICENCE\tASSET\tHOLDER\tTENURE\tRIGHTS\tUNTIL"

func licenceRow(l protocol.Licence) []any {
	return []any{l.Record.ID, l.Record.Licensor + "/" + l.Record.Terms.Asset, l.Holder, l.Tenure, strings.Trim(fmt.Sprint(l.Rights()), "[]"), timeOr(l.Until)}
}

func timeOr(at protocol.Time) string {
	if at == 0 {
		return "-"
	}
	return at.String()
}

// byAgent is shared by the commands that list licences or retainers.
type byAgent struct {
	readerFlags
	Agent string `arg:"" optional:"" help:"List only this agent's."`
}

func listAll[T any](ctx context.Context, out *console, f *byAgent,
	all func(*client.Client, context.Context, string) iter.Seq2[T, error], header string, row func(T) []any,
) error {
	reader, err := f.reader(ctx)
	if err != nil {
		return err
	}
	var found []T
	for item, err := range all(reader, ctx, f.Agent) {
		if err != nil {
			return err
		}
		found = append(found, item)
	}
	list(out, found, header, row)
	return nil
}

type licenceListCmd struct{ byAgent }

func (c *licenceListCmd) Run(ctx context.Context, out *console) error {
	return listAll(ctx, out, &c.byAgent, (*client.Client).Licences, licenceHeader, licenceRow)
}

type licenceHoldsCmd struct {
	readerFlags
	Agent string         `arg:""`
	Asset string         `arg:"" help:"LICENSOR/ASSET."`
	Right protocol.Right `arg:"" default:"use" help:"use, commercial, derive, transfer, or one that the terms list."`
}

func (c *licenceHoldsCmd) Run(ctx context.Context, out *console) error {
	licensor, asset, whole := strings.Cut(c.Asset, "/")
	if !whole {
		return fmt.Errorf("%q names no licensor: write LICENSOR/ASSET", c.Asset)
	}
	reader, err := c.reader(ctx)
	if err != nil {
		return err
	}
	holding, err := reader.Holds(ctx, c.Agent, licensor, asset, c.Right)
	if err != nil {
		return err
	}
	if !holding.Holds {
		out.result(holding, func() { out.linef("no") })
		return errNotPassed
	}
	out.result(holding, func() {
		out.linef("%s", strings.TrimSuffix(fmt.Sprintf("yes, by licence %v, until %s", holding.Licence, timeOr(holding.Until)), ", until -"))
	})
	return nil
}
