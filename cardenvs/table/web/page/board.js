// Draws a scene. It is the same for a game in play and for a replay.

import { capitalized, counted, el, fill, icon, roundButton, withVariables } from "./dom.js";
import { goHome } from "./notices.js";
import { Seat } from "./seats.js";

const LEFT = 1;
const LOG_LINES = 30;
const SMALLEST_SCALE = 0.7;

export class Board {
  scene = null;
  #rules = "";
  #scale = 1;
  #fittedTo = null;

  /** A `seat` of null only watches. */
  constructor(kit, title, players, seat) {
    const near = seat ?? 0;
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
    this.rules = el("section.rules", { "aria-label": "Rules in force", tabindex: 0 });
    this.log = el("div.log", { role: "log", "aria-label": "What happened", tabindex: 0 });
    this.dock = el("div.dock"); // for whoever drives the board
    const piles = el("div.piles", {}, this.direction, Object.values(this.piles), this.wanted);
    this.middle = el("div.middle", {}, this.track, piles);
    // From the viewer's left, around the table.
    const far = [...this.seats.slice(near + 1), ...this.seats.slice(0, near)];
    const rivals = el("div.rivals", {}, far.map(({ element }) => element));
    const stage = el("div.stage", {}, rivals, this.middle);
    this.element = el(
      "main.board",
      { "data-seats": players.length, "data-watching": seat === null && "" },
      el(
        "header",
        {},
        roundButton("All games", "home", goHome),
        el("h1", {}, title, this.headline),
        roundButton("How to play", "help", () => kit.showLessons()),
      ),
      el("div.felt", {}, stage, this.dock, this.near.element),
      el("aside", {}, this.rules, el("section.history", {}, el("h2", {}, "What happened"), this.log)),
    );
    document.title = title;
  }

  /** `covered` is a card to keep in sight under the top one, which has yet to land. */
  show(scene, covered = null) {
    const { kit } = this;
    this.scene = scene;
    fill(this.headline, scene.headline);
    this.seats.forEach((seat, n) => seat.show(scene.places[n], kit.orders[this.order]));
    this.#showPiles(scene, covered);
    const options = scene.wanted.map((token, n) => [n > 0 && el("small", {}, "or"), kit.token(token)]);
    fill(this.wanted, options.length > 0 && el("small", {}, "Match"), options);
    this.#showDirection(scene.direction);
    this.#showTrack(scene.track);
    this.#showRules(scene.rules);
    this.fit();
  }

  /** Shrink the cards until the table fits the window. They do not grow back, which would jitter. */
  fit() {
    if (this.#fittedTo !== innerWidth) withVariables(this.element, { fit: (this.#scale = 1) });
    this.#fittedTo = innerWidth;
    while (this.element.offsetHeight > innerHeight + 1 && this.#scale > SMALLEST_SCALE) {
      withVariables(this.element, { fit: (this.#scale -= 0.04) });
    }
  }

  tell(...lines) {
    this.log.append(...lines.filter(Boolean).map((line) => el("p", {}, line)));
    while (this.log.children.length > LOG_LINES) this.log.firstChild.remove();
    this.log.scrollTop = this.log.scrollHeight;
  }

  #showPiles({ draw_count: count, top }, covered) {
    const { kit } = this;
    const { draw, discard } = this.piles;
    const card = (face) => el("div.card", {}, kit.picture(face));
    fill(draw, count > 0 && card(null), el("span.count", {}, count));
    draw.setAttribute("aria-label", `Draw pile, ${counted(count, "card")}`);
    fill(discard, [covered, top].filter((face) => face !== null).map(card));
    discard.setAttribute("aria-label", `Discard pile, ${kit.names[top] ?? "empty"}`);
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
    const rule = ({ triggers, icon: picture, name, text }) =>
      el(
        "li",
        {},
        el("span.triggers", {}, triggers.map((trigger) => this.kit.token(trigger))),
        icon(picture),
        el("span.brief", {}, capitalized(name)),
        el("span.full", {}, capitalized(text)),
      );
    fill(this.rules, rules.length > 0 && [el("h2", {}, "Rules"), el("ul", {}, rules.map(rule))]);
    this.rules.scrollTop = this.rules.scrollHeight;
  }
}
