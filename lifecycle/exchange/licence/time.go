package licence

import (
	"example.com/kvitto/lifecycle/identity"
	"example.com/kvitto/lifecycle/ledger"
	"example.com/kvitto/lifecycle/state"
	"example.com/kvitto/protocol"
)

// AlarmKind marks the alarms that [Ring] answers.
const AlarmKind = 'l'

func (l *licence) alarm() state.Alarm { return state.Alarm{Kind: AlarmKind, ID: l.Record.ID} }

// next returns when time will next change the licence, or 0.
func (l *licence) next() protocol.Time {
	switch {
	case l.Tenure != protocol.TenureActive:
		return 0
	case l.Renews != 0:
		return l.Renews
	}
	return l.Until
}

// renewAt sets when the next fee is due. None is, for a period that would not begin.
func (l *licence) renewAt(at protocol.Time) {
	if l.Renews = at; l.Until != 0 && at >= l.Until {
		l.Renews = 0
	}
}

// Ring brings a licence up to the market's clock.
func Ring(tx *state.Tx, id protocol.TaskID) error {
	l := load(tx, id)
	if l.Tenure != protocol.TenureActive {
		return nil
	}
	l.date()
	for at := l.next(); at != 0 && at <= tx.Clock.Due; at = l.next() {
		switch {
		case l.Renews != 0:
			if err := l.renew(); err != nil {
				return err
			}
		case l.Revoking:
			l.end(protocol.TenureRevoked, at)
		default:
			l.end(protocol.TenureExpired, at)
		}
	}
	return nil
}

// date starts the licence's term and a revocation's notice, once each has been published.
func (l *licence) date() {
	terms, now, dated := &l.Record.Terms, l.tx.Clock.Now, false
	if l.Since == 0 {
		if l.Since, dated = now, true; terms.Expiration != 0 {
			l.Until = now.Add(terms.Expiration)
		}
		if terms.Period != 0 {
			l.renewAt(now.Add(terms.Period))
		}
	}
	if l.Noticed != 0 && l.Noticed <= l.tx.Clock.Published {
		if at := now.Add(terms.Revocation.Notice); l.Until == 0 || at < l.Until {
			l.Until, l.Revoking = at, true
			l.renewAt(l.Renews)
		}
		l.Noticed, dated = 0, true
	}
	if dated {
		l.emit(protocol.ChangeLicenceDated, "", "")
	}
}

// renew takes the fees for all periods that have begun as one payment, so that an outage
// does not multiply a tick's work. At the first that the holder cannot pay, the licence lapses.
func (l *licence) renew() error {
	terms, last := &l.Record.Terms, l.tx.Clock.Due
	if l.Until != 0 {
		last = min(last, l.Until-1)
	}
	periods := min(int64(last-l.Renews)/int64(terms.Period)+1, int64(l.spendable()/terms.Fee))
	if periods == 0 {
		l.end(protocol.TenureLapsed, l.Renews)
		return nil
	}
	l.renewAt(l.Renews.Add(protocol.Duration(periods) * terms.Period))
	return l.charge(protocol.Money(periods)*terms.Fee, protocol.ChangeLicenceRenewed, "", "")
}

// spendable is nothing for a frozen holder: it cannot surrender, and fees would carry its money past the freeze.
func (l *licence) spendable() protocol.Money {
	if holder, err := identity.Find(l.tx, l.Holder); err != nil || holder.Active() != nil {
		return 0
	}
	return ledger.Balance(l.tx, protocol.Wallet(l.Holder))
}

// charge has the holder pay the licensor, and the licensor its own.
func (l *licence) charge(amount protocol.Money, change protocol.Change, agent, reason string) error {
	received, err := ledger.Pay(l.tx, protocol.Wallet(l.Holder), l.Record.Licensor, amount, l.Fee)
	if err != nil {
		return err
	}
	l.emit(change, agent, reason)
	return l.passUp(received)
}

// end closes the licence. The time is 0 if an event did that, since the clock may be long past.
func (l *licence) end(how protocol.Tenure, at protocol.Time) {
	l.Tenure, l.Until, l.Renews, l.Successor = how, at, 0, ""
	l.emit(protocol.ChangeLicenceEnded, "", string(how))
}
