// Whole-screen messages: waiting for friends, and why a table or a file cannot be shown.

import { button, el, icon } from "./dom.js";
import { goHome } from "./navigation.js";
import { avatar } from "./seats.js";

export const RECORDING = "All games are recorded, with the players' names and moves.";

function centered(...content) {
  return el("main.centered", {}, el("section.sheet", {}, content));
}

export function notice(text, { action, detail } = {}) {
  const home = button(action ? "" : ".go", "All games", "home", goHome);
  const more = detail && el("details.small-print", {}, el("summary", {}, "For grown-ups"), detail);
  return centered(el("p.lead", { role: "alert" }, text), el("div.row", {}, action, home), more);
}

/** Only the host has `invitations`. `leave()` and `send(message)` are the table's. */
export function waitingRoom({ players, seat: own, invitations, menu }, presence, leave, send) {
  const row = ({ name, bot }, seat) => {
    const isAway = presence.away.includes(seat);
    const isOut = presence.handed_over.includes(seat);
    const absent = presence.looking.includes(seat) ? "still looking at the score" : "not here yet";
    const status = isAway ? absent : [icon("star"), isOut ? "a bot plays" : "ready"];
    const who = [avatar(seat, bot || isOut), el("b", {}, name), el("span.status", {}, status)];
    const press = (label, message) => button(".quiet", label, null, () => send(message));
    return el(
      "li",
      {},
      who,
      isAway && press(`Let a bot play for ${name}`, { type: "hand_over", seat }),
      isOut && seat === own && press("Take my seat back", { type: "take_back" }),
      isAway && invitations?.of(seat),
    );
  };
  return centered(
    el("h1", {}, "Waiting for friends"),
    invitations && el("p", {}, "Give each friend their own link. It shows their cards."),
    el("ul.guests", {}, players.map(row)),
    invitations?.reach,
    menu.recording && el("p.small-print", {}, RECORDING),
    el("div.row", {}, button(".quiet", "All games", "home", leave)),
  );
}
