// Draws a scene. It is the same for a game in play and for a replay.

import { capitalized, counted, el, fill, icon, roundButton, showDialog, toast, withVariables } from "./dom.js";
import { Seat } from "./seats.js";

const LEFT = 1;
const LOG_LINES = 30;
// Ways to make room, the mildest first: a class of the style sheets, or a size for the cards.
const SQUEEZES = ["snug", 0.92, 0.84, "cramped", 0.76, 0.7, "packed", 0.64, "bare", 0.58, 0.52];

export class Board {
  scene = null;
  #rules = "";
  #squeezes = 0;

  /** A `seat` of null only watches, from behind the `near` one. The home button calls `leave()`. */
  constructor(kit, title, players, seat, leave, near = seat ?? 0) {
    const pile = (to) => el("button.pile", { "data-to": to, disabled: seat === null && "" });
    this.kit = kit;
    this.order = Object.keys(kit.orders)[0];
    this.seats = players.map(
      (player, n) => new Seat(kit, n, player, { near: n === near, own: n === seat }),
    );
    this.near = this.seats[near];
    this.piles = { draw: pile("draw"), discard: pile("discard") };
    this.headline = el("span.headline");
    this.direction = el("div.direction");
    this.wanted = el("div.wanted");
    this.track = el("ol.track", { "aria-label": "The race" });
    const explainRules = () => this.#explainRules();
    this.rules = el("section.rules", { "aria-label": "Rules in force", tabindex: 0, onclick: explainRules });
    this.rulesButton = el("button.button.glass.rules-button", { hidden: "", onclick: explainRules });
    this.menus = el("div.menus", {}, this.rulesButton, roundButton("How to play", "help", () => kit.showLessons()));
    this.log = el("div.log", { role: "log", "aria-label": "What happened", tabindex: 0 });
    this.dock = el("div.dock"); // for whoever drives the board
    const piles = el("div.piles", {}, this.direction, Object.values(this.piles), this.wanted);
    this.middle = el("div.middle", {}, this.track, piles);
    // From the viewer's left, around the table.
    const far = [...this.seats.slice(near + 1), ...this.seats.slice(0, near)];
    const rivals = el("div.rivals", {}, far.map(({ element }) => element));
    this.notices = el("div.notices"); // banners, hints and toasts, where they cover no button
    this.stage = el("div.stage", {}, rivals, this.notices, this.middle);
    this.element = el(
      "main.board",
      { "data-seats": players.length, "data-watching": seat === null && "" },
      el("header", {}, roundButton("All games", "home", leave), el("h1", {}, el("span", {}, title), this.headline), this.menus),
      el("div.felt", {}, this.stage, this.dock, this.near.element),
      el("aside", {}, this.rules, el("section.history", {}, el("h2", {}, "What happened"), this.log)),
    );
    document.title = title;
    new MutationObserver(() => this.fitAfresh()).observe(this.notices, { childList: true, subtree: true });
    document.fonts.ready.then(() => this.refit());
  }

  /** `covered` is a card to keep in sight under the top one, which has yet to land. */
  show(scene, covered = null) {
    const { kit } = this;
    this.scene = scene;
    fill(this.headline, scene.headline);
    this.showSeats();
    this.#showPiles(scene, covered);
    const options = scene.wanted.map((token, n) => [n > 0 && el("small", {}, "or"), kit.token(token)]);
    fill(this.wanted, options.length > 0 && el("small", {}, "Match"), options);
    this.#showDirection(scene.direction);
    this.#showTrack(scene.track);
    this.#showRules(scene.rules);
    this.fit();
  }

  showSeats() {
    this.seats.forEach((seat, n) => seat.show(this.scene.places[n], this.kit.orders[this.order]));
  }

  /** Squeeze the table until it fits the window. Nothing grows back, which would jitter in a move. */
  fit() {
    this.#showLastLine();
    while (this.element.offsetHeight > innerHeight + 1 && this.#squeezes < SQUEEZES.length) {
      const squeeze = SQUEEZES[this.#squeezes++];
      if (typeof squeeze === "string") this.element.classList.add(squeeze);
      else withVariables(this.element, { fit: squeeze });
    }
    this.#showLastLine();
  }

  /** Squeeze it no more than what is on it now needs. */
  fitAfresh() {
    withVariables(this.element, { fit: 1 }).classList.remove(...SQUEEZES.slice(0, this.#squeezes));
    this.#squeezes = 0;
    this.fit();
  }

  /** For a window of a new size, in which the hand may need other rows. */
  refit() {
    this.fitAfresh();
    if (this.scene) this.showSeats();
    this.fitAfresh();
  }

  /** A word that stays on the table, and is explained when it is pressed. */
  addNote(word, explanation) {
    this.middle.append(el("button.note", { title: explanation, onclick: () => toast(explanation) }, word));
  }

  tell(...lines) {
    this.log.append(...lines.filter(Boolean).map((line) => el("p", {}, line)));
    while (this.log.children.length > LOG_LINES) this.log.firstChild.remove();
    this.fit();
  }

  /** The log is made tall enough for it where that can be, and otherwise shows how it starts. */
  #showLastLine() {
    const line = this.log.lastElementChild;
    if (!line) return;
    withVariables(this.log, { "last-line": `${line.offsetHeight}px` }).scrollTop = line.offsetTop;
  }

  #showPiles({ draw_count: count, top, buried }, covered) {
    const { kit } = this;
    const { draw, discard } = this.piles;
    const card = (face) => el("div.card", {}, kit.picture(face));
    fill(draw, count > 0 && card(null), el("span.count", {}, count));
    draw.setAttribute("aria-label", `Draw pile, ${counted(count, "card")}`);
    const isTaken = top === null && covered === null && buried > 0; // the rest lie face down
    fill(discard, isTaken ? card(null) : [covered, top].filter((face) => face !== null).map(card));
    const state = kit.names[top] ?? (buried ? "its top card was taken" : "no card yet");
    discard.setAttribute("aria-label", `Discard pile, ${state}`);
  }

  #showDirection(direction) {
    if (direction === null || this.seats.length === 2) return;
    const words = direction === LEFT ? "Play goes left" : "Play goes right";
    fill(this.direction, icon("again"), el("small", {}, words));
    this.direction.classList.toggle("reversed", direction !== LEFT);
  }

  #showTrack(track) {
    const stop = (text, n) =>
      el(n < track.done ? "li.done" : "li", { "aria-current": n === track.done && "step" }, text);
    fill(this.track, track?.stops.map(stop));
  }

  #showRules(rules) {
    if (this.#rules === JSON.stringify(rules)) return;
    this.#rules = JSON.stringify(rules);
    fill(this.rules, rules.length > 0 && [el("h2", {}, "Rules"), this.#ruleList()]);
    this.rules.scrollTop = this.rules.scrollHeight;
    fill(this.rulesButton, "Rules", el("span.count", {}, rules.length)).hidden = !rules.length;
  }

  #ruleList() {
    const rule = ({ triggers, icon: picture, name, text }) =>
      el(
        "li",
        {},
        el("span.triggers", {}, triggers.map((trigger) => this.kit.token(trigger))),
        icon(picture),
        el("span.brief", {}, capitalized(name)),
        el("span.full", {}, `On ${triggers.map((trigger) => trigger.text).join(" or ")}: ${text}.`),
      );
    return el("ul.rule-list", {}, this.scene.rules.map(rule));
  }

  #explainRules() {
    showDialog("Rules in this game", el("p", {}, "When one of these cards is played:"), this.#ruleList());
  }
}
