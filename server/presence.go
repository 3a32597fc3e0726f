package server

import (
	"maps"
	"slices"
	"sync"
)

// presence knows who has a socket open to each room of this gateway.
type presence struct {
	mu    sync.Mutex
	rooms map[string]map[*visitor]bool
}

// A visitor is one socket. Its name is empty if it is a stranger.
type visitor struct {
	name string
	// stale holds a token when the room has changed since the visitor last looked.
	stale chan struct{}
}

func (v *visitor) nudge() {
	select {
	case v.stale <- struct{}{}:
	default:
	}
}

func (p *presence) enter(room, name string) (_ *visitor, leave func()) {
	v := &visitor{name, make(chan struct{}, 1)}
	v.nudge()
	p.change(room, v, true)
	return v, func() { p.change(room, v, false) }
}

func (p *presence) change(room string, v *visitor, present bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.rooms[room] == nil {
		p.rooms[room] = map[*visitor]bool{}
	}
	if present {
		p.rooms[room][v] = true
	} else if delete(p.rooms[room], v); len(p.rooms[room]) == 0 {
		delete(p.rooms, room)
	}
	if v.name == "" {
		return
	}
	for other := range p.rooms[room] {
		other.nudge()
	}
}

func (p *presence) online(room string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	names := map[string]bool{}
	for v := range p.rooms[room] {
		names[v.name] = true
	}
	delete(names, "")
	return append([]string{}, slices.Sorted(maps.Keys(names))...)
}
