// Whole-screen messages: waiting for friends, and why a table or a file cannot be shown.

import { button, el, icon, toast } from "./dom.js";
import { avatar } from "./seats.js";

export const goHome = () => (location.hash = "");

// Only the tab that set the table knows the others' links. The server never repeats them.
export const keepInvitations = (token, links) => sessionStorage.setItem(token, JSON.stringify(links));
const invitations = (token) => JSON.parse(sessionStorage.getItem(token) ?? "[]");

function centered(...content) {
  return el("main.centered", {}, el("section.sheet", {}, content));
}

export function notice(text, ...buttons) {
  const home = button(buttons.length ? "" : ".go", "All games", "home", goHome);
  return centered(el("p.lead", { role: "alert" }, text), el("div.row", {}, buttons, home));
}

function invitation(name, token) {
  const value = `${location.origin}/#seat=${token}`;
  const label = `Link for ${name}`;
  const onfocus = () => field.select();
  const field = el("input", { type: "text", readonly: "", value, "aria-label": label, onfocus });
  const copy = () => navigator.clipboard.writeText(value).then(() => toast("Copied!"));
  // Browsers keep the clipboard from pages on a home network.
  return el("div.invitation", {}, field, navigator.clipboard && button("", "Copy", "copy", copy));
}

export function waitingRoom(token, players, away) {
  const links = invitations(token);
  const row = ({ name, bot }, seat) => {
    const link = away.includes(seat) && links.find((link) => link.seat === seat);
    const status = away.includes(seat) ? "not here yet" : [icon("star"), "ready"];
    const who = [avatar(seat, bot), el("b", {}, name), el("span.status", {}, status)];
    return el("li", {}, who, link && invitation(name, link.token));
  };
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const reach =
    "These links open on this computer only. For other devices, start cardenvs serve with " +
    "--host and this computer's address, and open the table at that address.";
  return centered(
    el("h1", {}, "Waiting for friends"),
    links.length > 0 && el("p", {}, "Give each friend their own link. It shows their cards."),
    el("ul.guests", {}, players.map(row)),
    links.length > 0 && isLocal && el("p.small-print", {}, reach),
    el("div.row", {}, button(".quiet", "All games", "home", goHome)),
  );
}
