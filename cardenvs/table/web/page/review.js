// After a game: the few moves that mattered most. Each opens the replay just before it.

import { inWords, request, seatAddress } from "./api.js";
import { el, fill, icon, showDialog } from "./dom.js";
import { go } from "./navigation.js";

const PATIENCE_SECONDS = 120;
const VERDICTS = {
  better: ["star", "Well played!", "Not as good"],
  worse: ["hint", "One to learn from", "Even better"],
  close: ["swap", "A close call", "About as good"],
};

export async function showReview(token) {
  const list = el("div.moments", { role: "status" }, el("p", {}, "Thinking about your moves..."));
  showDialog("Your big moves", list);
  const moment = ({ step, played, other, verdict }) => {
    const [picture, title, comparison] = VERDICTS[verdict];
    const words = [el("b", {}, title), el("span", {}, `Your move: ${played}`), el("span", {}, `${comparison}: ${other}`)];
    const onclick = () => go(`replay=${token}&step=${step}`);
    return el("button.moment", { onclick }, icon(picture), el("span", {}, words), icon("forward"));
  };
  try {
    const moments = await request(`${seatAddress(token)}/review`, undefined, PATIENCE_SECONDS);
    fill(list, moments.length ? moments.map(moment) : el("p", {}, "You had no choices to make this time."));
  } catch (error) {
    fill(list, el("p", {}, inWords(error)));
  }
}
