// Shows the screen that the address names. A seat's token is in the fragment, which no log sees.

import { replayAddress, request } from "./api.js";
import { fill } from "./dom.js";
import { showHome } from "./home.js";
import { notice } from "./notices.js";
import { showReplay } from "./replay.js";
import { showTable } from "./table.js";

const screen = document.getElementById("screen");
let leaving = new AbortController();
let menu;
let openedFile;

function openFile(file) {
  openedFile = file;
  location.hash = "file";
}

async function show(root, left) {
  const place = new URLSearchParams(location.hash.slice(1));
  menu ??= await request("/api/menu");
  if (place.has("seat")) return showTable(root, left, place.get("seat"), menu);
  if (place.has("file") && openedFile) return showReplay(root, left, openedFile);
  if (!place.has("replay")) return showHome(root, menu, openFile);
  const saved = await fetch(replayAddress(place.get("replay")));
  if (!saved.ok) throw new Error((await saved.json()).error);
  return showReplay(root, left, await saved.blob());
}

async function route() {
  leaving.abort();
  leaving = new AbortController();
  // A root of its own, so that a screen that is still loading cannot draw over the next.
  const root = document.createElement("div");
  fill(screen, root);
  try {
    await show(root, leaving.signal);
  } catch (error) {
    fill(root, notice(error.message));
  }
}

addEventListener("hashchange", route);
route();
