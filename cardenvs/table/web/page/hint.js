// One bot's advice: its move, a reason, and its numbers for whoever asks for them.

import { el, icon, roundButton, withVariables } from "./dom.js";

function score({ label, share }) {
  const percent = `${Math.round(100 * share)}%`;
  return withVariables(el("li", {}, el("span", {}, label), el("b", {}, percent)), { share: percent });
}

export function hintPanel({ adviser, best, scores }, close) {
  const numbers = [
    el("summary", {}, "Show the numbers"),
    el("small", {}, `Your chance to win, says the ${adviser} bot`),
    el("ul", {}, scores.map(score)),
  ];
  return el(
    "section.hint",
    { role: "status", "aria-label": "Hint" },
    el(
      "header",
      {},
      icon("hint"),
      el("p", {}, el("b", {}, best.label), el("span.reason", {}, best.reason)),
      roundButton("Close the hint", "close", close),
    ),
    scores.length > 0 && el("details", {}, numbers),
  );
}
