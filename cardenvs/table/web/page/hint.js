// What the adviser would do, and how the search bot rates the choices.

import { el, icon, roundButton, withVariables } from "./dom.js";

function score({ label, share }) {
  const percent = `${Math.round(100 * share)}%`;
  return withVariables(el("li", {}, el("span", {}, label), el("b", {}, percent)), { share: percent });
}

export function hintPanel({ adviser, best, scores }, close) {
  return el(
    "section.hint",
    { role: "status", "aria-label": "Hint" },
    el(
      "header",
      {},
      icon("hint"),
      el("p", {}, el("small", {}, `The ${adviser} says`), el("b", {}, best.label)),
      roundButton("Close the hint", "close", close),
    ),
    el("small", {}, "Chance to win, as the search bot sees it"),
    el("ul", {}, scores.map(score)),
  );
}
