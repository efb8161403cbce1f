// Shows the screen that the address names. A seat's token is in the fragment, which no log sees.

import { fetched, inWords, replayAddress, request } from "./api.js";
import { fill } from "./dom.js";
import { showHome } from "./home.js";
import { go, startNavigating } from "./navigation.js";
import { notice } from "./notices.js";
import { showReplay } from "./replay.js";
import { loadMoments } from "./review.js";
import { inThisTab } from "./storage.js";
import { showTable } from "./table.js";

const screen = document.getElementById("screen");
let leaving = new AbortController();
let openedFile = inThisTab.get("file");

function openFile(file) {
  openedFile = file;
  go("file");
}

async function show(root, left) {
  const place = new URLSearchParams(location.hash.slice(1));
  const menu = await request("/api/menu"); // anew, since a restart may have changed it
  if (place.has("seat")) return showTable(root, left, place.get("seat"), menu);
  if (place.has("replay")) {
    const saved = await fetched(replayAddress(place.get("replay")));
    const moments = place.has("moment") ? await loadMoments(place.get("replay")) : [];
    return showReplay(root, left, await saved.blob(), moments, Number(place.get("moment")));
  }
  if (!place.has("file") || !openedFile) return showHome(root, menu, openFile);
  await showReplay(root, left, openedFile);
  if (openedFile instanceof Blob) inThisTab.set("file", await openedFile.text()); // for a reload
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
    fill(root, notice(inWords(error), { detail: error.detail }));
  }
}

startNavigating(route);
