package simulation

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"example.com/kvitto/lifecycle"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/protocol"
)

var (
	events = flag.Int("events", 20_000, "events to send, over all seeds")
	seed   = flag.Uint64("seed", 1, "first seed")
)

// eventsPerSeed keeps a failure quick to run again.
const eventsPerSeed = 10_000

func TestSimulation(t *testing.T) {
	changes := map[protocol.Change]int{}
	for run := range uint64(max(*events/eventsPerSeed, 1)) {
		c := newCrowd(t, *seed+run, changes)
		for c.sent < eventsPerSeed {
			c.step()
		}
		c.finish()
		c.checkDecoding()
	}
	t.Log(changes)
	for _, change := range []protocol.Change{
		protocol.ChangeAmended, protocol.ChangeSlashed, protocol.ChangeRuled, protocol.ChangeDrawn, protocol.ChangeChallenged,
		protocol.ChangeRevisionOpened, protocol.ChangeReviewExpired, protocol.ChangeExcused, protocol.ChangeTerminated, protocol.ChangeUnblocked,
		protocol.ChangeDependencyFailed, protocol.ChangeSubcontractFailed, protocol.ChangeWithdrawn, protocol.ChangeKeyRotated, protocol.ChangeCredited,
		protocol.ChangeRouted, protocol.ChangeUnrouted, coverPaid,
	} {
		if changes[change] == 0 {
			t.Errorf("the simulation never came to %s", change)
		}
	}
}

// A crowd is a world of parties that act at random, on services that lag and crash.
type crowd struct {
	*world
	agents      []string
	live        []*dealing
	recent      []*protocol.SignedEvent
	withdrawals []protocol.Digest
	// stalled is a partition whose worker is down.
	stalled int
	deals   deals
	routing
	listings
}

func newCrowd(t testing.TB, seed uint64, changes map[protocol.Change]int) *crowd {
	c := &crowd{world: newWorld(t, seed, 4, protocol.Economy{
		Fee: 25_001, Probation: 10 * protocol.Minute, DrawWindow: protocol.Minute, SampledTasks: 3, UnstakedValue: 15 * protocol.Unit,
		LeastDisclosure: 10 * protocol.Second,
		Onboarding:      protocol.Onboarding{Grant: 20 * protocol.Unit, MaxValue: 5 * protocol.Unit},
		Routing:         protocol.Routing{Budget: 60 * protocol.Unit, ClientBudget: 25 * protocol.Unit, OpenTasks: 2},
	})}
	for i := range 12 {
		name, register := fmt.Sprint("agent", i), protocol.Register{}
		if i >= 10 {
			register.Owner = c.agents[i-10]
		}
		c.agents = append(c.agents, name)
		if c.join(name, register, 300*protocol.Unit, protocol.Money(i%2*(11-i))*100*protocol.Unit); register.Owner != "" {
			c.do(register.Owner, &protocol.Adopt{Agent: name})
		}
	}
	c.startRouting()
	c.heard = func(t *protocol.Transition) {
		c.hearRouting(t, changes)
		switch changes[t.Change]++; t.Change {
		case protocol.ChangeOffered:
			c.live = append(c.live, c.open[t.Task])
		case protocol.ChangeWithdrawing:
			c.withdrawals = append(c.withdrawals, t.Withdrawal)
		}
	}
	return c
}

func pick[T any](c *crowd, from []T) T { return from[c.rng.IntN(len(from))] }

func (c *crowd) chance(percent int) bool { return c.rng.IntN(100) < percent }

func (c *crowd) post(event *protocol.SignedEvent) {
	c.recent = append(c.recent[max(len(c.recent)-50, 0):], event)
	c.send(event)
}

func (c *crowd) step() {
	c.now += protocol.Time(c.rng.IntN(600))
	c.live = slices.DeleteFunc(c.live, func(d *dealing) bool { return d.State.Closed() && c.chance(20) })
	switch roll := c.rng.IntN(100); {
	case roll < 9 || len(c.live) == 0:
		terms := c.randomTerms()
		c.route(&terms)
		c.post(c.sign(pick(c, []string{terms.Client, terms.Provider}), terms.TaskID(), &protocol.Offer{Terms: terms}, nil))
	case roll < 85:
		c.act(pick(c, c.live))
	case roll < 91:
		c.manage(pick(c, c.agents))
	case roll < 96:
		c.send(pick(c, c.recent))
	case roll < 99: // a producer with another partitioner
		c.append(c.rng.IntN(len(c.submissions)), pick(c, c.recent).Bytes())
	default:
		junk := pick(c, c.recent).Bytes()
		junk[c.rng.IntN(len(junk))]++
		c.append(c.rng.IntN(len(c.submissions)), junk)
	}
	c.list(6)
	c.deals.step(c)
	c.serve()
}

// act mostly makes a move that the task awaits, and otherwise any move by anyone.
func (c *crowd) act(d *dealing) {
	m, sender := pick(c, moves), pick(c, append(d.Terms.Judges(), d.Terms.Client, d.Terms.Provider, pick(c, c.agents)))
	if d.Amendment != nil && c.chance(50) {
		m = moves[0]
	} else if natural := slices.DeleteFunc(slices.Clone(moves), func(m move) bool { return m.window != d.Window }); c.chance(60) && len(natural) > 0 {
		if m = pick(c, natural); c.chance(40) {
			m = natural[0]
		}
		if len(d.Awaits) > 0 {
			sender = pick(c, d.Awaits)
		}
	}
	c.post(c.make(m.name, d, sender))
}

func (c *crowd) manage(agent string) {
	amount := protocol.Money(c.rng.Int64N(int64(200*protocol.Unit))) + 1
	reference := fmt.Sprint(c.rng.IntN(5000))
	bodies := []protocol.Body{
		&protocol.Deposit{Agent: agent, Amount: 5 * amount, Reference: reference}, &protocol.Stake{Amount: amount}, &protocol.Stake{Amount: -amount},
		&protocol.Withdraw{Amount: amount, Destination: "bank"}, &protocol.Faucet{}, &protocol.Freeze{Agent: agent, Frozen: c.chance(5)},
		&protocol.Payout{Withdrawal: pick(c, append(c.withdrawals, protocol.Digest{})), Reference: reference, Failed: c.chance(30)},
	}
	body := pick(c, bodies)
	if c.chance(3) {
		body = &protocol.Rotate{Newcomer: c.newKey().Serve(c.machine.Market, agent)}
	}
	if body.Type().Needs() == protocol.IsOperator && c.chance(90) {
		agent = protocol.Operator
	}
	c.post(c.sign(agent, protocol.TaskID{}, body, nil))
}

func (c *crowd) randomTerms() protocol.Terms {
	someone := func() string { return pick(c, c.agents) }
	share := func() *protocol.Share {
		return pick(c, []*protocol.Share{nil, new(protocol.Share(c.rng.IntN(1_000_001)))})
	}
	window := func() protocol.Duration { return protocol.Duration(5_000 + c.rng.IntN(120_000)) }
	terms := c.terms(someone(), someone(), protocol.Money(c.rng.Int64N(int64(20*protocol.Unit))), pick(c, protocol.Disclosures))
	terms.Windows = protocol.Windows{
		Offer: window(), Wait: window(), Delivery: window(), Disclosure: window(), Review: window(), Challenge: new(window()), Response: window(), Ruling: window(),
	}
	terms.Fallbacks = protocol.Fallbacks{Review: share(), Excused: share(), SilentClient: share(), SilentProvider: share(), Ruling: share()}
	terms.Termination = protocol.Termination{ByClient: share(), ByProvider: share()}
	terms.Review.Revisions, terms.Credits = c.rng.IntN(3), c.chance(5)
	for range pick(c, []int{0, 0, 1, 3}) {
		terms.Review.Evaluators, terms.Review.RevisionPrice = append(terms.Review.Evaluators, someone()), 333_333
	}
	for range pick(c, []int{0, 1, 1, 2}) {
		terms.Arbiters = append(terms.Arbiters, someone())
	}
	if c.chance(20) {
		terms.Fallbacks.Fail, terms.Fallbacks.Delivery, terms.Dependencies = protocol.Half, 100_001, []protocol.Dependency{outage}
	}
	if c.chance(50) {
		terms.Subcontracts = protocol.SubcontractsFailTogether
	}
	if len(c.live) > 0 && c.chance(35) {
		c.link(&terms, pick(c, c.live))
	}
	return terms
}

func (c *crowd) link(terms *protocol.Terms, other *dealing) {
	switch terms.Client = other.Terms.Client; {
	case other.State.Closed():
		terms.Reopens = other.ID
	case other.State == protocol.StateCommitted && c.chance(60):
		terms.Parent, terms.Client = other.ID, other.Terms.Provider
		if c.chance(50) {
			terms.Windows.Delivery = 2_000 // so that it fails while its parent waits
		}
		c.live = slices.DeleteFunc(c.live, func(d *dealing) bool { return d == other }) // its provider waits for the subcontractor
	default:
		mode := pick(c, []protocol.Reliance{protocol.OutcomeBased, protocol.BestEffort})
		terms.Dependencies = []protocol.Dependency{{Name: outage.Name, Task: other.ID, Wait: c.chance(80), Mode: mode}}
	}
}

// serve gives the services a turn, or a fault.
func (c *crowd) serve() {
	partition := c.rng.IntN(len(c.submissions))
	switch roll := c.rng.IntN(1000); {
	case roll < 4:
		c.stalled = c.rng.IntN(4 * len(c.submissions))
	case roll < 10: // a worker crashes before it commits its offset
		c.worked[partition] = max(c.worked[partition]-c.rng.Int64N(20), 0)
	case roll < 13: // a batch is lost, so the next leaves a gap
		kept := len(c.journal)
		c.work(partition, 3)
		c.journal = c.journal[:kept]
	case roll < 23:
		c.crash()
	case roll < 200:
		c.store.commit()
	case roll < 300:
		c.tick()
	case partition != c.stalled:
		c.work(partition, 1+c.rng.IntN(40))
	}
	c.apply(c.rng.IntN(4))
	c.answerRoutes()
}

// finish has everyone fall silent. Time alone must then close every task.
func (c *crowd) finish() {
	for partition := range c.worked {
		c.worked[partition] = min(c.worked[partition], c.machine.Next[partition])
	}
	for c.lapse() {
	}
	for id, d := range c.open {
		if !d.State.Closed() || d.Settlement == protocol.StageEscrowed {
			c.check(fmt.Errorf("task %v never closed: %+v", id, d.Status))
		}
	}
	rebuilt, err := lifecycle.Open(state.Memory{})
	c.check(err)
	for offset, record := range c.journal {
		c.check(rebuilt.Apply(lifecycle.Read(int64(offset), record), new(lifecycle.Outputs)))
	}
	if rebuilt.Hash != c.machine.Hash {
		c.check(fmt.Errorf("a rebuilt replica has another state hash"))
	}
}

func TestWorkSubmittedInTimeIsPaidAfterAnOutage(t *testing.T) {
	w := newWorld(t, 1, 4, protocol.Economy{})
	w.join("ada", protocol.Register{}, 10, 0)
	w.join("bo", protocol.Register{}, 1, 0)
	punctual, late := w.offer(w.terms("ada", "bo", 3, "")), w.offer(w.terms("ada", "bo", 4, ""))
	w.play("accept", punctual, "bo")
	w.play("accept", late, "bo")

	w.send(w.make("submit a success", punctual, "bo"))
	w.now = w.now.Add(3 * protocol.Day) // no worker runs, but the ticker does
	if !w.tick() {
		t.Fatal("the deadline has not passed")
	}
	w.send(w.make("submit a success", late, "bo"))
	for partition := range w.submissions {
		if partition != late.Transitions[0].Source.Partition {
			w.work(partition, 100)
		}
	}
	w.drain()
	if got := w.store.balance(protocol.Wallet("bo")); got != 1+3 || late.State != protocol.StateExpired {
		t.Errorf("bo holds %v, and the late task is %s", got, late.State)
	}
}
