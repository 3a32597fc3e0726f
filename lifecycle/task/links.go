package task

import (
	"cmp"
	"slices"

	"example.com/kvitto/protocol"
)

// maxDependents bounds the tasks that wait for one.
const maxDependents = 64

func badLink(field, format string, args ...any) error {
	return protocol.Reasonf(protocol.CodeBadTerms, format, args...).At("%s", field)
}

// checkLineage checks the task that this one is a subcontract of, or reopens.
func (t *task) checkLineage() error {
	if id := t.Terms.Parent; !id.IsZero() {
		switch parent, err := load(t.tx, id); {
		case err != nil:
			return err
		case parent.Terms.Provider != t.Terms.Client || parent.State != protocol.StateCommitted:
			return badLink("parent", "only the provider of a committed task can subcontract it")
		case parent.Terms.Subcontracts == protocol.SubcontractsForbidden:
			return protocol.Reasonf(protocol.CodeNotInTerms, "the terms of task %v forbid subcontracts", id)
		}
	}
	if id := t.Terms.Reopens; !id.IsZero() {
		switch old, err := load(t.tx, id); {
		case err != nil:
			return err
		case old.Terms.Client != t.Terms.Client || !old.State.Closed():
			return badLink("reopens", "only the client of a closed task can reopen it")
		}
	}
	return nil
}

// checkDependencies admits prerequisites that were committed first, so that no
// tasks wait for each other, and that share a party with this one.
func (t *task) checkDependencies() error {
	for _, d := range t.Terms.Dependencies {
		if d.Task.IsZero() {
			continue
		}
		switch first, err := load(t.tx, d.Task); {
		case err != nil:
			return err
		case first.Commitment == nil || first.ID == t.ID:
			return badLink("dependencies", "%s is not another task that has been committed", d.Name)
		case first.fromParty(t.Terms.Client) != nil && first.fromParty(t.Terms.Provider) != nil:
			return badLink("dependencies", "neither party to this task is a party to %s", d.Name)
		}
	}
	return nil
}

func awaited(terms *protocol.Terms) []protocol.Dependency {
	return slices.DeleteFunc(slices.Clone(terms.Dependencies), func(d protocol.Dependency) bool { return !d.Wait })
}

// amendable refuses changes to what other tasks and accounts already rely on.
func (t *task) amendable(next *protocol.Terms) error {
	same := func(a, b protocol.Dependency) bool { return a.Task == b.Task && a.Mode == b.Mode }
	switch {
	case next.Parent != t.Terms.Parent || next.Reopens != t.Terms.Reopens || next.Credits != t.Terms.Credits:
		return badLink("parent", "an amendment cannot change parent, reopens or credits")
	case !slices.EqualFunc(awaited(next), awaited(&t.Terms), same):
		return badLink("dependencies", "an amendment cannot change what the task waits for")
	case next.Review.Revisions < t.Attempt.Number-1:
		return badLink("review.revisions", "%d revisions have already been used", t.Attempt.Number-1)
	}
	return nil
}

// pending reports whether a dependent must go on waiting for this task.
func (t *task) pending() bool { return !t.Attempt.Success && !t.State.Closed() }

// failed reports whether the task closed without its work being accepted, or
// else paid for the most part because the evaluators were silent.
func (t *task) failed() bool {
	a := &t.Attempt
	released := a.Review == protocol.StageExpired && a.Share > protocol.Half && !a.Excused
	return t.State.Closed() && !a.Success && !released
}

// checkOutsideFailure refuses a prerequisite that has not failed, or whose
// failure the provider's own side brought about.
func (t *task) checkOutsideFailure(d *protocol.Dependency) error {
	first, err := load(t.tx, d.Task)
	if err != nil {
		return err
	}
	if !first.failed() {
		return protocol.Reasonf(protocol.CodeNotInTerms, "%s has not failed", d.Name)
	}
	culprit := first.Terms.Provider
	if first.State == protocol.StateCancelled {
		culprit = cmp.Or(first.MovedBy, culprit) // who terminated it
	}
	if !first.Attempt.Excused && t.independent(culprit, t.Terms.Provider) != nil {
		return protocol.Reasonf(protocol.CodeOwnWork, "%s failed through %s, and the provider's own side is no excuse", d.Name, culprit)
	}
	return nil
}

// joinPrerequisites asks to hear from the tasks that this one waits for.
func (t *task) joinPrerequisites() (waits bool, _ error) {
	for _, d := range awaited(&t.Terms) {
		err := change(t.tx, d.Task, func(first *task) error {
			switch dependents := &first.Commitment.Dependents; {
			case first.failed() && d.Mode != protocol.BestEffort:
				return badLink("dependencies", "%s has already failed", d.Name)
			case !first.pending():
			case len(*dependents) == maxDependents:
				return protocol.Reasonf(protocol.CodeLimit, "at most %d tasks can wait for one", maxDependents)
			default:
				*dependents, waits = append(*dependents, t.ID), true
			}
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	return waits, nil
}

// wakeDependents is called when the work has been accepted, and when the task closes.
func (t *task) wakeDependents() {
	for _, id := range t.Commitment.Dependents {
		t.tell(id, (*task).checkPrerequisites)
	}
	t.Commitment.Dependents = nil
}

func (t *task) checkPrerequisites() error {
	if t.Window.Name != protocol.WindowWait {
		return nil
	}
	waits := false
	for _, d := range awaited(&t.Terms) {
		first, err := load(t.tx, d.Task)
		if err != nil {
			return err
		}
		if first.failed() && d.Mode != protocol.BestEffort {
			t.movedByOthers()
			return t.end(protocol.StateCancelled, protocol.ChangeDependencyFailed, protocol.Transition{Related: d.Task})
		}
		// Work that was accepted and then overturned has already woken its dependents.
		waits = waits || slices.Contains(first.Commitment.Dependents, t.ID)
	}
	if !waits {
		t.movedByOthers()
		t.open(protocol.WindowDelivery)
		t.emit(protocol.ChangeUnblocked, protocol.Transition{})
	}
	return nil
}

// movedByOthers notes that time or another task made the last move, so no event won a race.
func (t *task) movedByOthers() { t.order = order{Counts: t.Counts} }

// tellParent passes a subcontract's failure up, where the parent's terms say so.
// Anyone can enter a bounty and lose, so an entry passes none.
func (t *task) tellParent() {
	if t.Terms.Parent.IsZero() || !t.failed() || t.Attempt.Excused || t.Terms.Competes() {
		return
	}
	t.tell(t.Terms.Parent, func(parent *task) error {
		if parent.State != protocol.StateCommitted || parent.Terms.Subcontracts != protocol.SubcontractsFailTogether {
			return nil
		}
		parent.movedByOthers()
		parent.Attempt.Share, parent.Attempt.Counts = parent.Terms.Fallbacks.Delivery, true
		return parent.end(protocol.StateCancelled, protocol.ChangeSubcontractFailed, protocol.Transition{Related: t.ID})
	})
}
