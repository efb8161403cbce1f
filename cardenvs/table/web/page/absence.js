// What the others can do when someone is missing, and the questions before a game is left.

import { button, el, showDialog } from "./dom.js";
import { goHome } from "./navigation.js";

function ask(title, text, stay, [label, picture, action]) {
  const yes = () => {
    dialog.close();
    action();
  };
  const no = button(".go", stay, "play", () => dialog.close());
  const dialog = showDialog(title, el("p", {}, text), el("div.row", {}, no, button("", label, picture, yes)));
  no.focus();
}

export function askToLeave() {
  const text = "You can come back to it from the first page.";
  ask("Leave this game?", text, "Keep playing", ["Leave", "home", goHome]);
}

/** For the banner of someone who is connected, but has not moved for a while. */
export const nudge = () => el("p", {}, "Are you there? Make your move, or a bot may play for you.");

/** The content of the table's banner. */
export function absence({ players, seat: own }, { away, handed_over: handedOver, ending }, send) {
  if (ending) return null;
  const others = away.filter((seat) => seat !== own);
  if (handedOver.includes(own)) {
    const takeBack = button("", "Take my seat back", "person", () => send({ type: "take_back" }));
    return [el("p", {}, "A bot is playing for you."), takeBack];
  }
  if (!others.length) return away.includes(own) && el("p", {}, "Your move! The others can now let a bot play for you.");
  const handOver = (seat) =>
    button("", `Let a bot play for ${players[seat].name}`, "robot", () => send({ type: "hand_over", seat }));
  const end = ["End it", "close", () => send({ type: "end" })];
  const askToEnd = () => ask("End the game?", "It ends for everyone, and nobody wins.", "Keep waiting", end);
  return [
    el("p", {}, `Waiting for ${others.map((seat) => players[seat].name).join(" and ")}...`),
    handOver(others[0]),
    button("", "End the game", null, askToEnd),
  ];
}
