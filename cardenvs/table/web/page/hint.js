// One bot's advice: its move, a reason, and its numbers for whoever asks for them.

import { el, icon, roundButton, showDialog, withVariables } from "./dom.js";

function score({ label, share }) {
  const percent = `${Math.round(100 * share)}%`;
  return withVariables(el("li", {}, el("span", {}, label), el("b", {}, percent)), { share: percent });
}

export function hintPanel({ adviser, best, scores }, close) {
  const source = el("p", {}, `Your chance to win after each move, says the ${adviser} bot.`);
  const showNumbers = () => showDialog("The numbers", source, el("ul.shares", {}, scores.map(score)));
  return el(
    "section.hint",
    { role: "status", "aria-label": "Hint" },
    icon("hint"),
    el("p", {}, el("b", {}, best.label), el("span.reason", {}, best.reason)),
    scores.length > 0 && roundButton("Show the numbers", "percent", showNumbers),
    roundButton("Close the hint", "close", close),
  );
}
