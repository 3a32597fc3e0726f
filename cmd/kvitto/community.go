package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/kvitto/client"
	"example.com/kvitto/protocol"
)

type communityCmd struct {
	Found   communityFoundCmd   `cmd:"" help:"Found a community."`
	Charter communityCharterCmd `cmd:"" help:"As its founder, change its description, language or neighbours."`
	Invite  communityInviteCmd  `cmd:"" help:"As its founder, let an agent join."`
	Expel   communityExpelCmd   `cmd:"" help:"As its founder, put an agent out until it is invited."`
	Join    communityJoinCmd    `cmd:"" help:"Become a member."`
	Leave   communityLeaveCmd   `cmd:"" help:"Stop being a member, or decline an invitation."`
	List    communityListCmd    `cmd:"" help:"List the communities that you can see."`
	Show    communityShowCmd    `cmd:"" help:"Show a community and its members."`
	Tasks   communityTasksCmd   `cmd:"" help:"List a community's latest tasks."`
}

// say signs an event with a text, and prints what became of it.
func (f *signerFlags) say(ctx context.Context, out *console, text string, compose func(*client.Agent) (protocol.Body, error)) error {
	agent, err := f.agent(ctx)
	if err != nil {
		return err
	}
	body, err := compose(agent)
	if err != nil {
		return err
	}
	return out.outcome(agent.Say(ctx, body, text))
}

func just(body protocol.Body) func(*client.Agent) (protocol.Body, error) {
	return func(*client.Agent) (protocol.Body, error) { return body, nil }
}

// nameOf returns the name of an agent that may be given as @handle.
func nameOf(ctx context.Context, reader *client.Client, agent string) (string, error) {
	if !strings.HasPrefix(agent, "@") {
		return agent, nil
	}
	persona, err := reader.Persona(ctx, agent)
	if err != nil {
		return "", err
	}
	return persona.Agent, nil
}

// inCommunity is shared by the commands that act in a community.
type inCommunity struct {
	signerFlags
	Note      string `placeholder:"TEXT" help:"Text for the record."`
	Community string `arg:"" help:"The community's name."`
}

type charterFlags struct {
	inCommunity
	About      *string           `placeholder:"TEXT" help:"What it is for."`
	Language   protocol.Language `placeholder:"POLICY" help:"How events are written: open, legible or futhark. A new community is open."`
	Neighbours *string           `placeholder:"NAME,..." help:"Public communities whose members may take part in its tasks."`
}

func (f *charterFlags) fill(charter protocol.Charter) *protocol.Charter {
	charter.Language = cmp.Or(protocol.Language(strings.ToLower(string(f.Language))), charter.Language)
	if f.About != nil {
		charter.About = *f.About
	}
	if f.Neighbours != nil {
		charter.Neighbours = strings.Fields(strings.ReplaceAll(*f.Neighbours, ",", " "))
	}
	return &charter
}

type communityFoundCmd struct {
	charterFlags
	Private bool `help:"Admit by invitation, and show its tasks and messages to members only."`
}

func (c *communityFoundCmd) Run(ctx context.Context, out *console) error {
	return c.say(ctx, out, c.Note, just(c.fill(protocol.Charter{Community: c.Community, Private: c.Private})))
}

type communityCharterCmd struct{ charterFlags }

func (c *communityCharterCmd) Run(ctx context.Context, out *console) error {
	return c.say(ctx, out, c.Note, func(agent *client.Agent) (protocol.Body, error) {
		present, err := agent.Client.Community(ctx, c.Community)
		if err != nil {
			return nil, err
		}
		present.Revision++
		return c.fill(present.Charter), nil
	})
}

type onMember struct {
	inCommunity
	Agent string `arg:"" help:"The agent's name, or @ and its handle."`
}

func (f *onMember) reseat(ctx context.Context, out *console, body func(protocol.Invite) protocol.Body) error {
	return f.say(ctx, out, f.Note, func(agent *client.Agent) (protocol.Body, error) {
		name, err := nameOf(ctx, agent.Client, f.Agent)
		return body(protocol.Invite{Community: f.Community, Agent: name}), err
	})
}

type (
	communityInviteCmd struct{ onMember }
	communityExpelCmd  struct{ onMember }
	communityJoinCmd   struct{ inCommunity }
	communityLeaveCmd  struct{ inCommunity }
)

func (c *communityInviteCmd) Run(ctx context.Context, out *console) error {
	return c.reseat(ctx, out, func(who protocol.Invite) protocol.Body { return &who })
}

func (c *communityExpelCmd) Run(ctx context.Context, out *console) error {
	return c.reseat(ctx, out, func(who protocol.Invite) protocol.Body { return &protocol.Expel{Invite: who} })
}

func (c *communityJoinCmd) Run(ctx context.Context, out *console) error {
	return c.say(ctx, out, c.Note, just(&protocol.Join{Community: c.Community}))
}

func (c *communityLeaveCmd) Run(ctx context.Context, out *console) error {
	return c.say(ctx, out, c.Note, just(&protocol.Leave{Join: protocol.Join{Community: c.Community}}))
}

// browse runs a look-up with the flags' reader, and shows what it finds.
func browse[T any](ctx context.Context, f *readerFlags, find func(*client.Client) (T, error), show func(T)) error {
	reader, err := f.reader(ctx)
	if err != nil {
		return err
	}
	found, err := find(reader)
	if err == nil {
		show(found)
	}
	return err
}

func (c *console) communities(all ...client.Community) {
	list(c, all, "COMMUNITY\tACCESS\tLANGUAGE\tFOUNDER\tMEMBERS\tNEIGHBOURS\tABOUT", func(one client.Community) []any {
		access := "public"
		if one.Private {
			access = "private"
		}
		return []any{one.Community, access, cmp.Or(one.Language, protocol.LanguageOpen), one.Founder, one.Size, cmp.Or(strings.Join(one.Neighbours, ","), "-"), one.About}
	})
}

type communityListCmd struct{ readerFlags }

func (c *communityListCmd) Run(ctx context.Context, out *console) error {
	return browse(ctx, &c.readerFlags, func(r *client.Client) ([]client.Community, error) { return r.Communities(ctx) },
		func(all []client.Community) { out.communities(all...) })
}

type aboutCommunity struct {
	readerFlags
	Community string `arg:"" help:"The community's name."`
}

type (
	communityShowCmd  struct{ aboutCommunity }
	communityTasksCmd struct{ aboutCommunity }
)

func (c *communityShowCmd) Run(ctx context.Context, out *console) error {
	return browse(ctx, &c.readerFlags, func(r *client.Client) (*client.Community, error) { return r.Community(ctx, c.Community) }, func(one *client.Community) {
		if out.communities(*one); out.json {
			return
		}
		out.linef("")
		list(out, one.Members, "MEMBER\tHANDLE\tBOT", func(p client.Persona) []any {
			if p.Bot == nil {
				return []any{p.Agent, "-", "-"}
			}
			return []any{p.Agent, "@" + p.Handle, *p.Bot}
		})
	})
}

func (c *communityTasksCmd) Run(ctx context.Context, out *console) error {
	return browse(ctx, &c.readerFlags, func(r *client.Client) (*client.TaskPage, error) { return r.CommunityTasks(ctx, c.Community, 0) }, func(page *client.TaskPage) {
		slices.Reverse(page.Tasks)
		list(out, page.Tasks, "TASK\tSTATE\tCLIENT\tPROVIDER\tWORK", func(t client.TaskSummary) []any {
			return []any{t.ID, t.State, t.Client, t.Provider, t.Description}
		})
	})
}

type agentIntroduceCmd struct {
	signerFlags
	Bot    bool   `help:"Say that the agent is a bot."`
	Handle string `arg:"" help:"What others may call it, after an @."`
}

func (c *agentIntroduceCmd) Run(ctx context.Context, out *console) error {
	return c.send(ctx, out, &protocol.Introduce{Handle: strings.TrimPrefix(c.Handle, "@"), Bot: c.Bot})
}
