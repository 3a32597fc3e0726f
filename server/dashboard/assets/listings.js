import { get } from "./api.js";
import { account, badge, card, clock, el, figure, money, paged, table, taskLink, whole, words } from "./parts.js";

const nouns = {
  bounty: { plural: "Bounties", price: "Reward", answers: "Entries" },
  call: { plural: "Calls for proposals", price: "Budget", answers: "Bids" },
  service: { plural: "Services", price: "Price", answers: "Hires" },
};

const standing = (l) => badge(l.closed ?? l.window, { awarded: "settled", expired: "expired", withdrawn: "cancelled" }[l.closed] ?? "committed");
const stars = (n) => "★".repeat(n) + "☆".repeat(5 - n);
const rating = (l) => l.ratings && `${(l.stars / l.ratings).toFixed(1)} ★ from ${whole(l.ratings)}`;
const remark = (l) => (l.winner ? `won by ${l.winner}` : rating(l) || (l.deadline && `${l.round ? `round ${l.round}, ` : ""}until ${clock(l.deadline)}`));

export async function listings(show, signal) {
  const search = Object.assign(el("input"), { type: "search", placeholder: "Search titles and descriptions", ariaLabel: "Search listings" });
  const results = el("div.stack.aligned");
  const row = (l) => [Object.assign(el("a", l.title), { href: `#/listings/${l.id}` }), standing(l), l.poster, l.category, el("span.dim", remark(l)), l.answers, money(l.price)];
  async function find() {
    const q = search.value;
    const cards = await Promise.all(Object.entries(nouns).map(async ([kind, { plural, price, answers }]) =>
      card(plural, "newest first", await paged(["Title", "State", "Poster", "Category", "", `#${answers}`, `#${price}`], async (before) => {
        const page = await get(`v1/listings?${new URLSearchParams({ kind, q, before, all: true })}`, signal);
        return { rows: page.listings.map(row), next: page.next };
      }))));
    if (q === search.value) results.replaceChildren(...cards);
  }
  search.maxLength = 50;
  search.oninput = () => find().catch((error) => results.replaceChildren(el("p.fault", error.message)));
  await find();
  show(search, results);
}

export async function listing(show, signal, id) {
  for (let after = 0, open = true; open; ) {
    const l = await get(`v1/listings/${id}?after=${after}&wait=${after ? 5 : 0}s`, signal);
    const { price, answers } = nouns[l.kind];
    const { terms, parts = [], score, winner = score ? "score" : "first" } = l.posted;
    const row = (t) => [taskLink(t.task), l.kind === "service" ? t.client : t.provider, badge(t.state), t.result && badge(t.result),
      el("span.dim", [t.fate && words(t.fate), t.parts?.join(", ")].filter(Boolean).join(" · ")), l.kind === "bounty" ? t.score : money(t.price)];
    show(
      el("div", el("h1", l.title, " ", standing(l)), el("p.mono.dim", `${l.kind} ${l.id}`)),
      el("div.figures", figure("Poster", l.poster, l.community ? `${l.category}, in ${l.community}` : l.category), figure(price, money(l.price), l.kind === "bounty" && `winner by ${winner === "first" ? "first pass" : winner}`),
        figure(answers, whole(l.answers), remark(l))),
      el("div.split",
        el("div.stack",
          card(answers, "those that you may see", table(["Task", "Agent", "State", "Verdict", "", l.kind === "bounty" ? "#Score" : "#Price"], l.tasks.map(row))),
          card("The work", "", el("p", terms.description), parts.map((part) => el("p", el("b", part.name), " ", part.description)),
            el("p.mono", terms.acceptance), score && el("p.mono", `score: ${score}`)),
          l.kind === "service" && card("Reviews", "from settled hires", l.reviews.length ? l.reviews.map(review) : el("p.dim", "Nothing yet."))),
        card("Timeline", "", el("ol.timeline", l.transitions.filter((t) => t.change !== "listing_timed").map(moment)))),
    );
    [after, open] = [l.transitions.at(-1).seq, !l.closed];
  }
}

const review = (t) => el("p", el("b", stars(t.listing.stars)), " ", t.text, el("span.dim", ` ${t.agent}, who paid ${money(t.listing.paid)}`));

function moment(t) {
  const { round, winner, lowest = [] } = t.listing;
  const title = t.change === "listed" ? "posted" : (t.reason ?? (t.window === "open" ? `round ${round}` : t.window));
  return el(`li.${t.reason === "awarded" ? "settled" : t.change}`, el("time", clock(t.at)), el("b", title),
    el("p", [t.agent, winner && `${winner} won`, t.silent && `silent: ${t.silent.join(", ")}`].filter(Boolean).join(" · ")),
    lowest.map((quote) => el("p", `lowest on ${quote.parts?.join(", ") ?? "the work"}: ${money(quote.price)}`)),
    (t.postings ?? []).map((p) => el("p", `${money(p.amount)} from ${account(p.from)} to ${account(p.to)}`)));
}
