package router

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/kvitto/pipeline/eventlog/topics"
	"example.com/kvitto/protocol"
	"example.com/kvitto/reputation"
	"example.com/kvitto/reputation/outcomes"
	"example.com/kvitto/reputation/router"
)

// trials is how many routes an agent gets before its first outcome. Else one
// that takes no work would stay promising for ever. Enlisting again renews them.
const trials = 3

// A Memory is what the router has learned from a market's transitions.
type Memory struct {
	router *router.Router
	// chosen counts the outcomes of each agent with a record, for which the client chose it.
	chosen map[string]map[hirer]float64
	// proposed holds the requests that were routed to each agent with no outcome yet.
	proposed map[string][]protocol.Digest
	last     uint64
}

type hirer struct{ owner, category string }

// NewMemory returns the memory of a market in which nothing has happened.
func NewMemory() *Memory {
	r, err := router.New(router.Default)
	if err != nil {
		panic(err)
	}
	return &Memory{router: r, chosen: map[string]map[hirer]float64{}, proposed: map[string][]protocol.Digest{}}
}

// Hear takes in the next transition.
func (m *Memory) Hear(t *protocol.Transition) {
	switch {
	case t.Outcome != nil:
		m.learn(reputation.Rows([]protocol.Transition{*t})[0], t.Outcome.Routed)
	case t.Change == protocol.ChangeRouted:
		m.propose(t.Route.Provider, t.Route.Request)
	case t.Change == protocol.ChangeEnlisted:
		delete(m.proposed, t.Agent)
	}
}

// learn passes over what could be farmed: work for the provider's own side, and
// work that one client gave it, without the router, beyond the cap on a client.
func (m *Memory) learn(row outcomes.Row, routed bool) {
	by := hirer{cmp.Or(row.ClientOwner, row.Client), row.Category}
	if by.owner == cmp.Or(row.AgentOwner, row.Agent) {
		return
	}
	if !m.knows(row.Agent) {
		m.chosen[row.Agent] = map[hirer]float64{}
		delete(m.proposed, row.Agent)
	}
	if !routed {
		if m.chosen[row.Agent][by]++; m.chosen[row.Agent][by] > reputation.Default.ClientCap {
			return
		}
	}
	m.router.Observe(router.Outcome{Agent: row.Agent, Category: row.Category, Success: row.Success, Cost: row.Cost})
}

func (m *Memory) knows(agent string) bool { return m.chosen[agent] != nil }

func (m *Memory) propose(agent string, request protocol.Digest) {
	if agent != "" && !m.knows(agent) && len(m.proposed[agent]) < trials && !slices.Contains(m.proposed[agent], request) {
		m.proposed[agent] = append(m.proposed[agent], request)
	}
}

func (m *Memory) pick(q *Question, seed uint64) router.Decision {

	agents := slices.Clone(q.agents)
	for i, a := range agents {
		agents[i].Idle = len(m.proposed[a.Name]) >= trials
	}
	d := m.router.Pick(q.asked, agents, seed)
	// An idle agent is better than none.
	if d.Reason == router.NoneFits {
		d = m.router.Pick(q.asked, q.agents, seed)
	}
	m.propose(d.Agent, q.ID)
	return d
}

var errCaughtUp = errors.New("caught up")

// telling marks the transitions that are worth decoding.
var telling = [][]byte{[]byte(`"outcome":`), []byte(`"` + protocol.ChangeRouted + `"`), []byte(`"` + protocol.ChangeEnlisted + `"`)}

// catchUp hears the transitions up to a number.
func (m *Memory) catchUp(ctx context.Context, market *topics.Market, until uint64) error {
	if m.last >= until {
		return nil
	}
	err := market.Follow(ctx, protocol.StreamTransitions, m.last, func(outputs []topics.Output) error {
		for _, output := range outputs {
			if slices.ContainsFunc(telling, func(mark []byte) bool { return bytes.Contains(output.JSON, mark) }) {
				var t protocol.Transition
				if err := output.Decode(&t); err != nil {
					return fmt.Errorf("transition %d: %w", output.Seq, err)
				}
				m.Hear(&t)
			}
			if m.last = output.Seq; m.last == until {
				return errCaughtUp
			}
		}
		return nil
	})
	if errors.Is(err, errCaughtUp) {
		return nil
	}
	return err
}
