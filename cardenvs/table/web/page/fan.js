// A row of overlapping cards. CSS places them from the variables that are set here.

import { el, prefersStillness, withVariables } from "./dom.js";

const SLIDE = { duration: 260, easing: "ease-out" };

export class Fan {
  /** `makeCard(face)` builds an element. With `narrowest`, in pixels, a long row wraps. */
  constructor(classes, makeCard, narrowest = 0) {
    this.element = el(`div.fan${classes}`);
    this.makeCard = makeCard;
    this.narrowest = narrowest;
    this.cards = [];
  }

  /** Cards that stay keep their elements, and so their focus, and slide to their new places. */
  show(faces) {
    const spare = [...this.cards];
    const before = new Map(spare.map(({ element }) => [element, element.getBoundingClientRect()]));
    this.cards = faces.map((face) => {
      const kept = spare.findIndex((card) => card.face === face);
      return kept < 0 ? { face, element: this.makeCard(face) } : spare.splice(kept, 1)[0];
    });
    for (const { element } of spare) element.remove();
    this.#arrange();
    if (prefersStillness()) return;
    for (const [element, was] of before) {
      const now = element.getBoundingClientRect();
      if (!element.isConnected || (was.x === now.x && was.y === now.y)) continue;
      element.animate({ translate: [`${was.x - now.x}px ${was.y - now.y}px`, "0 0"] }, SLIDE);
    }
  }

  #arrange() {
    const count = this.cards.length;
    const room = Math.max(Math.floor(this.element.clientWidth / this.narrowest) - 1, 1);
    const rows = this.narrowest ? Math.max(Math.ceil(count / room), 1) : 1;
    const columns = Math.max(Math.ceil(count / rows), 1);
    withVariables(this.element, { columns, rows });
    this.cards.forEach(({ element }, index) => {
      withVariables(element, { column: index % columns, row: Math.floor(index / columns) });
      const inPlace = this.element.children[index] ?? null;
      if (inPlace !== element) this.element.insertBefore(element, inPlace);
    });
  }
}
