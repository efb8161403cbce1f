// The end of a game.

import { replayAddress } from "./api.js";
import { button, el, icon, prefersStillness, withVariables } from "./dom.js";

const CONFETTI = 48;

function confetti() {
  const piece = (_, index) =>
    withVariables(el(`i.color-${index % 6}`), { across: Math.random(), lag: Math.random() });
  return el("div.confetti", { "aria-hidden": "true" }, Array.from({ length: CONFETTI }, piece));
}

export function endingPanel(token, text, hasLost, playAgain) {
  return el(
    "section.ending",
    { "aria-label": "Game over" },
    !hasLost && !prefersStillness() && confetti(),
    icon(hasLost ? "star" : "crown"),
    el("h2", {}, text),
    hasLost && el("p", {}, "Good game! Next time could be yours."),
    button(".go.large", "Play again", "again", playAgain),
    el(
      "div.row",
      {},
      el("a.button.quiet", { href: `#replay=${token}` }, icon("watch"), "Watch it again"),
      el("a.button.quiet", { href: replayAddress(token), download: "" }, icon("save"), "Save"),
    ),
  );
}
