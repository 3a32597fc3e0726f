package server_test

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"example.com/kvitto/client"
	"example.com/kvitto/internal/markettest"
	"example.com/kvitto/pipeline/eventlog/kafka"
	"example.com/kvitto/pipeline/eventlog/logtest"
	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/reputation"
	"example.com/kvitto/reputation/outcomes"
	"example.com/kvitto/server"
)

// traded returns a market in which the seller passed two in three of so many tasks, the first of them private.
func traded(t *testing.T, config server.Config, tasks int) *markettest.Node {
	n := markettest.NewWith(t, config)
	n.Fund(1000 * protocol.Unit)
	for i := range tasks {
		terms := n.Terms(protocol.Unit + protocol.Money(i))
		terms.Private = i == 0
		n.Send(append(n.Agreement(terms), n.Delivery(terms, i%3/2))...)
		n.Await(terms.TaskID(), protocol.StateSettled)
	}
	return n
}

func download(t *testing.T, n *markettest.Node, path string) string {
	response, err := n.Client.HTTP.Get(n.URL + path)
	markettest.Check(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	markettest.Check(t, err)
	return saved(t, data)
}

func saved(t *testing.T, data []byte) string {
	file := filepath.Join(t.TempDir(), "table")
	markettest.Check(t, os.WriteFile(file, data, 0o600))
	return file
}

func archiveOf(t *testing.T, n *markettest.Node) string {
	var archive bytes.Buffer
	markettest.Check(t, n.Client.Outcomes(n.Ctx, "", &archive))
	return saved(t, archive.Bytes())
}

func wantLiveFiguresAgain(t *testing.T, n *markettest.Node) {
	live, err := n.Client.Posteriors(n.Ctx)
	markettest.Check(t, err)
	fromArchive, fromTopics := reputation.NewTable(reputation.Default), reputation.NewTable(reputation.Default)
	markettest.Check(t, fromArchive.AddAll(outcomes.Read(n.Ctx, archiveOf(t, n), reputation.Default.Columns())))
	for rows, err := range server.Outcomes(n.Ctx, n.Market.Set, func(int64, int64) {}) {
		markettest.Check(t, err)
		markettest.Check(t, fromTopics.AddRows(rows))
	}
	if len(live) != 2 || !slices.Equal(fromArchive.Standings(), live) || !slices.Equal(fromTopics.Standings(), live) {
		t.Errorf("live: %+v\narchive: %+v\ntopics: %+v", live, fromArchive.Standings(), fromTopics.Standings())
	}
	ranks, err := reputation.ReadRanks(n.Ctx, download(t, n, "/v1/ranking.arrows"))
	if err != nil || reputation.Moves(ranks, live[:1]) != nil {
		t.Errorf("the ranking as Arrow is %+v, %v", ranks, err)
	}
}

func TestRecomputingReadsPastARepeatAtTheEndOfTheTopic(t *testing.T) {
	n := traded(t, server.Config{Roles: []server.Role{server.RoleGateway, server.RoleWorker, server.RoleReplica}}, 3)
	transitions := n.Market.Output(protocol.StreamTransitions)
	first := markettest.Records(t, n.Market.Log, transitions)[0]
	// It is large, so that one read does not reach the later tasks.
	first.Value = bytes.Repeat([]byte(" "), topics.ReadBytes)
	_, err := n.Market.Log.Append(n.Ctx, transitions, first)
	markettest.Check(t, err)
	n.Send(n.Job(protocol.Unit, 0)...)
	_, err = n.Market.Log.Append(n.Ctx, transitions, first)
	markettest.Check(t, err)
	wantLiveFiguresAgain(t, n)
}

func TestRecomputingGivesTheLiveFigures(t *testing.T) {
	n := traded(t, server.Config{}, int(reputation.Default.ClientCap)+10)
	wantLiveFiguresAgain(t, n)
	n.Restart()
	wantLiveFiguresAgain(t, n)
}

func TestRecomputingFromKafka(t *testing.T) {
	wantLiveFiguresAgain(t, traded(t, server.Config{Kafka: kafka.Config{Brokers: logtest.Brokers(t)},
		Prefix: "recompute-" + rand.Text(), Settings: protocol.Settings{Partitions: 1}}, 3))
}

func TestPrivateTasksAreOnlyInTheOperatorsArchive(t *testing.T) {
	n := traded(t, server.Config{}, 3)
	for _, reader := range []*client.Client{client.New(n.URL), n.Client.ReadingAs(n.Market.Market, n.Seller.Key)} {
		if err := reader.Outcomes(n.Ctx, "", io.Discard); err == nil {
			t.Error("someone else got the whole archive")
		}
		reader.HTTP.CloseIdleConnections()
	}
	if rows, err := outcomes.ReadRows(n.Ctx, download(t, n, "/v1/outcomes.parquet?agent=seller")); err != nil || len(rows) != 2 || rows[0].Cost == 1 {
		t.Errorf("got %+v, %v", rows, err)
	}
}

func TestDuckDBAndPyarrowOpenTheTables(t *testing.T) {
	python := markettest.Python(t)
	n := traded(t, server.Config{}, 3)
	out, err := exec.Command(python, "testdata/open_tables.py", archiveOf(t, n), download(t, n, "/v1/posteriors.arrows")).CombinedOutput()
	const want = `(3, 2, 3, True)
[{'agent': 'seller', 'success': True, 'cost': 1.0}]
[{'category': '', 'attempts': 3}, {'category': 'general', 'attempts': 3}]
`
	if err != nil || string(out) != want {
		t.Errorf("got %s, %v", out, err)
	}
}
