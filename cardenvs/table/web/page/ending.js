// The end of a game.

import { replayAddress } from "./api.js";
import { button, counted, el, icon, prefersStillness, withVariables } from "./dom.js";
import { go } from "./navigation.js";
import { showReview } from "./review.js";
import { avatar } from "./seats.js";

const CONFETTI = 48;

function confetti() {
  const piece = (_, index) =>
    withVariables(el(`i.color-${index % 6}`), { across: Math.random(), lag: Math.random() });
  return el("div.confetti", { "aria-hidden": "true" }, Array.from({ length: CONFETTI }, piece));
}

/** Rounds won, in a game that has them, and otherwise cards left. The best come first. */
export function finalScore({ places, winners }, players, own) {
  const hasRounds = places.some(({ stars }) => stars > 0);
  const points = (seat) => (hasRounds ? places[seat].stars : -places[seat].count);
  const words = ({ stars, count }) =>
    hasRounds ? `${counted(stars, "round")} won` : `${counted(count, "card")} left`;
  const row = (seat) =>
    el(
      winners.includes(seat) ? "li.winner" : "li",
      {},
      avatar(seat, players[seat].bot),
      el("b", {}, seat === own ? "You" : players[seat].name),
      el("span", {}, words(places[seat])),
    );
  const order = [...places.keys()].sort((a, b) => points(b) - points(a));
  return el("ol.score", { "aria-label": "Final score" }, order.map(row));
}

export function endingPanel({ token, seat, players }, { scene, prompt, ending }, playAgain) {
  const isWon = scene.winners.length > 0;
  const hasLost = isWon && seat !== null && !scene.winners.includes(seat);
  const keepsakes = [
    seat !== null && button(".quiet", "My big moves", "hint", () => showReview(token)),
    button(".quiet", "Watch it again", "watch", () => go(`replay=${token}`)),
    el("a.button.quiet", { href: replayAddress(token), download: "" }, icon("save"), "Save"),
  ];
  return el(
    "section.ending",
    { "aria-label": "Game over" },
    isWon && !hasLost && !prefersStillness() && confetti(),
    isWon && icon(hasLost ? "star" : "crown"),
    el("h2", {}, prompt.text),
    hasLost && el("p", {}, "Good game! Next time could be yours."),
    finalScore(scene, players, seat),
    button(".go.large", "Play again", "again", playAgain),
    ending.has_replay && el("div.more", {}, keepsakes),
  );
}
