// The form for a table of one's own: who sits where, and the game's settings.

import { inWords } from "./api.js";
import { capitalized, el, fill, icon, showDialog } from "./dom.js";
import { avatar } from "./seats.js";
import { lastSetup, rememberSetup } from "./storage.js";

const labelled = (values) => Object.fromEntries(values.map((value) => [value, capitalized(String(value))]));

/** The last time's choice is made again, if it is still on offer. */
function choices(name, legend, labels, usual, last) {
  const chosen = String(Object.hasOwn(labels, last) ? last : usual);
  const choice = ([value, label]) => {
    const radio = el("input", { type: "radio", name, value, checked: value === chosen && "" });
    return el("label", {}, radio, el("span", {}, label));
  };
  const all = el("div.choices", {}, Object.entries(labels).map(choice));
  return el("fieldset", {}, el("legend", {}, legend), all);
}

class Sitter {
  constructor(seat, game, menu, last) {
    Object.assign(this, { seat, game, menu });
    this.who = el("select", { "aria-label": `Seat ${seat + 1}` });
    this.name = el("input", {
      type: "text",
      maxlength: menu.longest.name,
      placeholder: "Name",
      "aria-label": `Name for seat ${seat + 1}`,
      value: last?.name,
    });
    this.face = el("span");
    this.element = el("li", {}, this.face, this.who, this.name);
    const isRemembered = last && (!last.bot || game.bots.includes(last.bot));
    const usual = seat || last ? (game.rivals[0]?.bot ?? menu.gentlest) : "";
    this.#offer({}, isRemembered ? (last.bot ?? "") : usual);
  }

  read() {
    return { name: this.name.value, bot: this.who.value || null };
  }

  /** Returns the bot that had to leave, if it cannot play with these settings. */
  fit(settings) {
    const wanted = this.who.value;
    this.#offer(settings, wanted);
    return this.who.value !== wanted && wanted;
  }

  #offer(settings, wanted) {
    const { game, menu } = this;
    const canPlay = (bot) =>
      Object.entries(game.misfits[bot] ?? {}).every(([name, values]) => !values.includes(settings[name]));
    const option = (bot) => {
      const name = menu.ladder.includes(bot) ? `${capitalized(bot)} bot` : bot;
      return el("option", { value: bot, disabled: !canPlay(bot) && "" }, name, !canPlay(bot) && " (needs other cards)");
    };
    const takesPeople = menu.has_guests || this.seat === 0;
    const group = (label, bots) => bots.length > 0 && el("optgroup", { label }, bots.map(option));
    fill(
      this.who,
      takesPeople && el("option", { value: "" }, "A person"),
      group("Visiting bots", game.bots.filter((bot) => !menu.ladder.includes(bot))),
      group("Bots, from easiest to hardest", game.bots.filter((bot) => menu.ladder.includes(bot))),
    );
    const isOnOffer = wanted ? game.bots.includes(wanted) && canPlay(wanted) : takesPeople;
    this.who.value = isOnOffer ? wanted : menu.gentlest;
    fill(this.face, avatar(this.seat, this.who.value));
  }
}

export function showSetup(game, menu, startTable) {
  const last = lastSetup(game.name);
  const counts = game.player_counts;
  const [rival] = game.rivals;
  const usual = (setting) => rival?.settings[setting.name] ?? setting.default;
  const sitters = Array.from({ length: counts.at(-1) }, (_, seat) => new Sitter(seat, game, menu, last?.seats?.[seat]));
  const chosen = (name) => new FormData(form).get(name);
  const settings = () => Object.fromEntries(game.box.settings.map(({ name }) => [name, chosen(name)]));
  const seated = () => sitters.slice(0, Number(chosen("seats")));
  const list = el("ol.sitters", {}, sitters.map(({ element }) => element));
  const problem = el("p.problem", { role: "alert" });

  function refresh() {
    sitters.forEach((sitter) => (sitter.element.hidden = !seated().includes(sitter)));
    const gone = seated().map((sitter) => sitter.fit(settings())).find(Boolean);
    fill(problem, gone && `${gone} does not know these cards, so the ${menu.gentlest} bot has its seat.`);
  }

  function submit(event) {
    event.preventDefault();
    const seats = seated().map((sitter) => sitter.read());
    const setup = { game: game.name, seats, settings: settings(), pace: chosen("pace") };
    rememberSetup(setup);
    startTable(setup).catch((error) => fill(problem, inWords(error)));
  }

  const form = el(
    "form.setup",
    { onsubmit: submit, onchange: ({ target }) => target.type !== "text" && refresh() },
    el(
      "div",
      {},
      choices("seats", "Players", labelled(counts), rival?.players ?? counts[0], last?.seats?.length),
      list,
      el("p.small-print", {}, "The built-in bots are listed from easiest to hardest."),
    ),
    el(
      "div",
      {},
      game.box.settings.map((s) => choices(s.name, s.label, s.choices, usual(s), last?.settings?.[s.name])),
      choices("pace", "Speed of the cards", labelled(menu.paces), "normal", last?.pace),
    ),
    el("footer", {}, problem, el("button.button.go.large", {}, icon("play"), "Start")),
  );
  refresh();
  showDialog(`Set up ${game.title}`, form).classList.add("wide");
}
