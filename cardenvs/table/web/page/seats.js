// One player's part of the table: their name, their hand, and the cards laid in front of them.

import { counted, el, fill, icon } from "./dom.js";
import { Fan } from "./fan.js";

const NARROWEST_TO_TAP = 34; // pixels

export function avatar(seat, bot) {
  return el(`span.avatar.color-${seat}`, {}, icon(bot ? "robot" : "person"));
}

export class Seat {
  #spreads = new Map();

  /** The `near` seat is at the bottom. The viewer's `own` has cards that can be pressed. */
  constructor(kit, number, player, { near, own }) {
    Object.assign(this, { kit, number, player, own });
    const tag = own ? "button" : "div";
    const makeCard = (face) => el(`${tag}.card`, { "data-face": face }, kit.picture(face));
    const name = own ? "You" : player.name;
    this.hand = new Fan(".hand", makeCard, near ? NARROWEST_TO_TAP : 0);
    this.count = el("span.count", { role: "img" });
    this.stars = el("span.stars", { role: "img" });
    this.laid = el("div.spreads");
    this.kind = el("small", {}, player.bot);
    this.plate = el(
      "div.plate",
      {},
      avatar(number, player.bot),
      el("span.who", {}, el("b", {}, name), this.kind),
      this.stars,
      this.count,
    );
    const parts = [this.plate, el("div.cards", {}, this.hand.element, this.laid)];
    this.element = el(`section.seat.${near ? "near" : "far"}`, { "aria-label": name }, parts);
  }

  show({ count, cards, active, stars, spreads }, order) {
    const sorted = cards?.toSorted((a, b) => order.indexOf(a) - order.indexOf(b));
    this.hand.show(sorted ?? Array(count).fill(null));
    this.element.classList.toggle("active", active);
    fill(this.count, count).setAttribute("aria-label", counted(count, "card"));
    fill(this.stars, stars > 0 && [icon("star"), stars > 1 && stars]);
    this.stars.setAttribute("aria-label", `${counted(stars, "round")} won`);
    this.#showSpreads(spreads);
  }

  showStandIn(isStandIn) {
    fill(this.kind, isStandIn ? "a bot plays" : this.player.bot);
  }

  spread(key) {
    return this.#spreads.get(key).fan;
  }

  #showSpreads(spreads) {
    for (const [key, { element }] of this.#spreads) {
      if (spreads.some((spread) => spread.key === key)) continue;
      element.remove();
      this.#spreads.delete(key);
    }
    for (const { key, name, cards } of spreads) {
      if (!this.#spreads.has(key)) this.#addSpread(key, name);
      this.spread(key).show(cards);
    }
  }

  #addSpread(key, name) {
    const fan = new Fan(".laid", (face) => el("div.card", {}, this.kit.picture(face)));
    const [tag, role] = this.own ? ["button", null] : ["div", "group"];
    const attributes = { role, "aria-label": name.text, "data-to": this.own && "spread" };
    const parts = [fan.element, this.kit.symbol(name.symbol)];
    const element = el(`${tag}.spread`, { ...attributes, "data-choice": key }, parts);
    this.laid.append(element);
    this.#spreads.set(key, { element, fan });
  }
}
