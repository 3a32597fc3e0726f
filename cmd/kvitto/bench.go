package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/kvitto/bench"
)

type benchCmd struct {
	Quick    bool     `help:"Time each row for 2 seconds instead of 20."`
	Receipts string   `placeholder:"FILE" help:"Time your own receipts instead."`
	Proofs   string   `and:"proofs" placeholder:"FILE" help:"Time your own snarkjs proofs instead, as JSON Lines."`
	Key      string   `and:"proofs" placeholder:"VK" help:"Their verification_key.json."`
	Rows     []string `arg:"" optional:"" name:"name" help:"Rows to run; by default all."`
}

func (c *benchCmd) Run(ctx context.Context, out *console) error {
	rows, err := c.rows()
	if err != nil {
		return err
	}
	machine, length := bench.Describe(), 20*time.Second
	if c.Quick {
		length = 2 * time.Second
	}
	out.notef("%s, %d cores, %s, gnark %s, Kvitto %s", machine.CPU, machine.Cores, machine.Go, machine.Gnark, machine.Kvitto)
	const layout = "%-22s%6v%11v%11v%8v%7v  %s"
	if !out.json {
		out.linef(layout, "NAME", "CORES", "µS/ITEM", "PEER'S", "RATIO", "GOAL", "PEER")
	}
	for _, row := range rows {
		more := bench.For(length)
		result, err := row.Measure(func() bool { return ctx.Err() == nil && more() })
		if err = errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", row.Name, err)
		}
		out.result(struct {
			bench.Row
			bench.Result
			Machine bench.Machine `json:"machine"`
		}{row, result, machine}, func() {
			var goal any = "-"
			if row.Goal != 0 {
				goal = row.Goal
			}
			out.linef(layout, row.Name, row.Cores, fmt.Sprintf("%.1f", result.Ours), fmt.Sprintf("%.1f", result.Peer), fmt.Sprintf("%.2f", result.Ratio), goal, row.Peer)
		})
		if err := out.flush(); err != nil {
			return err
		}
	}
	return nil
}

func (c *benchCmd) rows() (rows []bench.Row, _ error) {
	key, err := readOptional(c.Key)
	if err != nil {
		return nil, err
	}
	for _, own := range []struct {
		path string
		row  func(io.Reader) bench.Row
	}{{c.Receipts, bench.OwnReceipts}, {c.Proofs, func(file io.Reader) bench.Row { return bench.OwnProofs(key, file) }}} {
		if own.path != "" {
			file, err := open(own.path) // until the command ends
			if err != nil {
				return nil, err
			}
			rows = append(rows, own.row(file))
		}
	}
	table := bench.Table()
	for _, name := range c.Rows {
		i := slices.IndexFunc(table, func(row bench.Row) bool { return row.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no row %q; kvitto bench --quick runs them all", name)
		}
		rows = append(rows, table[i])
	}
	if len(rows) == 0 {
		return table, nil
	}
	return rows, nil
}
