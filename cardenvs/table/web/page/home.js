// The first screen: one click to play, or a table of one's own.

import { inWords, request } from "./api.js";
import { button, el, fill, toast, withVariables } from "./dom.js";
import { gameLists } from "./games.js";
import { loadKit } from "./kit.js";
import { go } from "./navigation.js";
import { RECORDING } from "./notices.js";
import { showSetup } from "./setup.js";

let isStarting = false;

/** A second press, while the first is under way, is the same wish. */
async function startTable(setup) {
  if (isStarting) return;
  isStarting = true;
  try {
    const { links } = await request("/api/tables", JSON.stringify(setup));
    go(`seat=${links[0].token}`);
  } finally {
    isStarting = false;
  }
}

function gameBox(game, kit, menu) {
  const start = (first, others) => {
    const seats = [first, ...Array(game.player_counts[0] - 1).fill(others)];
    startTable({ game: game.name, seats }).catch((error) => toast(inWords(error)));
  };
  const cover = game.box.cover.map((face, index, all) =>
    withVariables(kit.picture(face), { offset: index - (all.length - 1) / 2 }),
  );
  const play = button(".go.large", "Play", "play", () => start({}, { bot: menu.gentlest }));
  play.setAttribute("aria-label", `Play ${game.title}`);
  const strongest = { bot: game.bots.includes("champion") ? "champion" : "expert" };
  return el(
    "section.box",
    { "aria-label": game.title },
    el("div.cover", { "aria-hidden": "true" }, cover),
    el("h2", {}, game.title),
    el("p", {}, game.box.blurb),
    play,
    el(
      "div.more",
      {},
      button(".quiet", "Set up", "settings", () => showSetup(game, menu, startTable)),
      button(".quiet", "Watch bots", "watch", () => start(strongest, { bot: "expert" })),
      button(".quiet", "How to play", "help", () => kit.showLessons()),
    ),
  );
}

export async function showHome(root, menu, openFile) {
  const kits = await Promise.all(menu.games.map((game) => loadKit(game.kit)));
  const [inProgress, finished] = await gameLists();
  const chooser = el("input", {
    type: "file",
    accept: ".json,application/json",
    hidden: "",
    onchange: () => chooser.files.length && openFile(chooser.files[0]),
  });
  document.title = "Card Table";
  fill(
    root,
    el(
      "main.home",
      {},
      el("h1", {}, "Let's play cards!"),
      inProgress,
      el("div.boxes", {}, menu.games.map((game, index) => gameBox(game, kits[index], menu))),
      finished,
      button(".glass", "Open a saved game", "open", () => chooser.click()),
      chooser,
      menu.recording && el("p", {}, RECORDING),
      el("p.small-print", {}, "Unofficial. The games' names are trademarks of their owners."),
    ),
  );
}
