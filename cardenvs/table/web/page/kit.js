// A deck's pictures and names.

import { request } from "./api.js";
import { asAddress, el, icon, showDialog } from "./dom.js";

const kits = new Map();
const KEYS = { Arrows: "Move from card to card", H: "Get a hint. Enter then makes its move" };

export async function loadKit(address) {
  if (!kits.has(address)) kits.set(address, new Kit(await request(address)));
  return kits.get(address);
}

class Kit {
  constructor({ names, orders, lessons, keys, cards, back, symbols }) {
    Object.assign(this, { names, orders, lessons, keys });
    this.faces = cards.map(asAddress);
    this.back = asAddress(back);
    this.symbols = symbols.map(asAddress);
    // Loaded ahead and kept, so that no card is blank as it flies in.
    this.loaded = [...this.faces, this.back].map((src) => el("img", { src }));
  }

  /** A face of null lies face down. */
  picture(face) {
    const [src, alt] = face === null ? [this.back, ""] : [this.faces[face], this.names[face]];
    return el("img.picture", { src, alt, draggable: "false" });
  }

  symbol(index) {
    return index === null ? null : el("img.symbol", { src: this.symbols[index], alt: "" });
  }

  token({ text, symbol }) {
    return el("span.token", {}, this.symbol(symbol), el("span", {}, text));
  }

  showLessons() {
    const pictures = (cards) => cards.map((face) => this.picture(face));
    const lesson = ({ text, cards, icon: name }) =>
      el("li", {}, el("div.examples", {}, name ? icon(name) : pictures(cards)), el("p", {}, text));
    const key = ([name, meaning]) => [el("dt", {}, el("kbd", {}, name)), el("dd", {}, meaning)];
    const keys = el("dl.keys", {}, Object.entries({ ...KEYS, ...this.keys }).map(key));
    showDialog("How to play", el("ol.lessons", {}, this.lessons.map(lesson)), el("h3", {}, "With a keyboard"), keys);
  }
}
