// The form for a table of one's own: who sits where, and the game's settings.

import { inWords } from "./api.js";
import { capitalized, el, fill, icon, showDialog } from "./dom.js";
import { avatar } from "./seats.js";

function choices(name, legend, labels, chosen, onchange = () => {}) {
  const choice = ([value, label]) => {
    const checked = value === chosen && "";
    const radio = el("input", { type: "radio", name, value, checked, onchange });
    return el("label", {}, radio, el("span", {}, label));
  };
  const all = el("div.choices", {}, Object.entries(labels).map(choice));
  return el("fieldset", {}, el("legend", {}, legend), all);
}

function sitter(seat, game, menu) {
  const botName = (bot) => (/[.:]/.test(bot) ? bot : `${capitalized(bot)} bot`);
  const who = el(
    "select",
    { "aria-label": `Seat ${seat + 1}`, onchange: () => refresh() },
    el("option", { value: "" }, "A person"),
    game.bots.map((bot) => el("option", { value: bot }, botName(bot))),
  );
  const name = el("input", {
    type: "text",
    maxlength: menu.longest.name,
    placeholder: "Name",
    "aria-label": `Name for seat ${seat + 1}`,
  });
  const face = el("span");
  const refresh = () => fill(face, avatar(seat, who.value));
  who.value = seat ? menu.gentlest : "";
  refresh();
  const read = () => ({ name: name.value, bot: who.value || null });
  return { element: el("li", {}, face, who, name), read };
}

export function showSetup(game, menu, startTable) {
  const most = game.player_counts.at(-1);
  const sitters = Array.from({ length: most }, (_, seat) => sitter(seat, game, menu));
  const counts = game.player_counts.map(String);
  const labelled = (values) => Object.fromEntries(values.map((v) => [v, capitalized(v)]));
  const chosen = (name) => new FormData(form).get(name);
  const seated = () => sitters.slice(0, Number(chosen("seats")));
  const list = el("ol.sitters");
  const showSeats = () => fill(list, seated().map(({ element }) => element));
  const problem = el("p.problem", { role: "alert" });

  function submit(event) {
    event.preventDefault();
    startTable({
      game: game.name,
      seats: seated().map(({ read }) => read()),
      settings: Object.fromEntries(game.box.settings.map(({ name }) => [name, chosen(name)])),
      pace: chosen("pace"),
    }).catch((error) => fill(problem, inWords(error)));
  }

  const form = el(
    "form.setup",
    { onsubmit: submit },
    el("div", {}, choices("seats", "Players", labelled(counts), counts[0], showSeats), list),
    el(
      "div",
      {},
      game.box.settings.map((s) => choices(s.name, s.label, s.choices, s.default)),
      choices("pace", "Speed of the cards", labelled(menu.paces), "normal"),
    ),
    el("footer", {}, problem, el("button.button.go.large", {}, icon("play"), "Start")),
  );
  showSeats();
  showDialog(`Set up ${game.title}`, form).classList.add("wide");
}
