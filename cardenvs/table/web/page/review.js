// After a game: the few moves that mattered most. Each opens the replay just before it.

import { inWords, request, seatAddress } from "./api.js";
import { el, fill, icon, showDialog } from "./dom.js";
import { go } from "./navigation.js";

const PATIENCE_SECONDS = 120;
const VERDICTS = {
  better: { picture: "star", title: "Well played!", comparison: "Not as good", tag: "Other" },
  worse: { picture: "hint", title: "One to learn from", comparison: "Even better", tag: "Better" },
  close: { picture: "swap", title: "A close call", comparison: "About as good", tag: "Other" },
};

export const loadMoments = (token) => request(`${seatAddress(token)}/review`, undefined, PATIENCE_SECONDS);

export function momentInWords({ played, other, verdict }) {
  const { title, comparison } = VERDICTS[verdict];
  const line = (whose, lead, { label }) => el("span", {}, el(`mark.${whose}`, {}, `${lead}:`), ` ${label}`);
  return el("span.compared", {}, el("b", {}, title), line("own", "Your move", played), line("other", comparison, other));
}

/** Put a tag on the cards or the pile of each of the two moves. Returns what takes them off. */
export function markMoment(board, { played, other, verdict }) {
  const tags = (whose, words, { gesture: { to, cards } }) => {
    const held = cards.map((face) => board.near.hand.cards.find((card) => card.face === face)?.element);
    const marked = (cards.length ? held : [board.piles[to]]).filter(Boolean);
    return marked.map((element) => element.appendChild(el(`mark.${whose}`, {}, words)));
  };
  const all = [...tags("own", "Yours", played), ...tags("other", VERDICTS[verdict].tag, other)];
  return () => all.forEach((tag) => tag.remove());
}

export async function showReview(token) {
  const list = el("div.moments", { role: "status" }, el("p", {}, "Thinking about your moves..."));
  showDialog("Your big moves", list);
  const row = (moment, index) => {
    const onclick = () => go(`replay=${token}&moment=${index + 1}`);
    return el("button.moment", { onclick }, icon(VERDICTS[moment.verdict].picture), momentInWords(moment), icon("forward"));
  };
  try {
    const moments = await loadMoments(token);
    fill(list, moments.length ? moments.map(row) : el("p", {}, "You had no choices to make this time."));
  } catch (error) {
    fill(list, el("p", {}, inWords(error)));
  }
}
