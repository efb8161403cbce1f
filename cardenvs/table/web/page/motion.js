// Acts out what happened, a beat at a time: flying cards, speech bubbles and big news.

import { el, icon, prefersStillness, sleep, withVariables } from "./dom.js";

const LONGEST_FLIGHT = 1.2; // seconds, at the normal pace
const READING = 0.42; // the part of a beat for reading its news, before a crowd of cards moves
const READING_BEFORE_A_DEAL = 0.58;

/** Take the board from its scene to this one. `pace()` stretches the time of each beat. */
export async function perform(board, beats, scene, pace) {
  for (const [index, beat] of beats.entries()) {
    if (beat.clears) board.show(beforeTheDeal(scene, beats.slice(index)));
    board.tell(beat.line);
    // A hidden tab runs its timers slowly, and would fall behind.
    if (board.scene && !document.hidden) await act(board, beat, scene, pace());
  }
  board.show(scene);
}

function beforeTheDeal(scene, beats) {
  const dealt = beats.flatMap((beat) => beat.flights).filter(({ source }) => source === "draw");
  const emptied = (place) => ({ ...place, count: 0, cards: place.cards && [], active: false });
  const draw_count = scene.draw_count + dealt.length;
  return { ...scene, places: scene.places.map(emptied), draw_count, top: null, wanted: [] };
}

async function act(board, { seconds, flights, bubble, splash, clears }, goal, pace) {
  const time = seconds * pace;
  const ended = sleep(time);
  const speech = bubble && el("p.bubble", {}, bubble.text);
  const banner = splash && news(splash);
  if (speech) board.seats[bubble.seat].plate.append(speech);
  if (!banner) {
    await fly(board, flights, goal, Math.min(0.8 * time, LONGEST_FLIGHT * pace), 0.9 * time);
  } else if (flights.length === 1) {
    // One card causes its news, and a crowd of them follows from it.
    await fly(board, flights, goal, time / 4, time / 4);
    board.stage.append(banner);
  } else {
    board.stage.append(banner);
    const reading = time * (clears ? READING_BEFORE_A_DEAL : READING);
    await sleep(reading);
    if (clears) banner.remove(); // it hides the pile that is dealt from
    const rest = time - reading;
    const each = clears ? rest / 2 : Math.min(0.8 * rest, LONGEST_FLIGHT * pace);
    await fly(board, flights, goal, each, 0.9 * rest);
  }
  await ended;
  speech?.remove();
  banner?.remove();
}

function news({ title, text, icon: picture }) {
  const parts = [picture && icon(picture), title && el("b", {}, title), text && el("p", {}, text)];
  return el("div.splash", { "aria-hidden": "true" }, parts); // the log reads it out
}

/** Each card takes `each` seconds, and the last lands after `all`. */
async function fly(board, flights, goal, each, all) {
  if (!flights.length) return;
  const starts = locate(board, flights, "source").map((card) => card.getBoundingClientRect());
  const scene = structuredClone(board.scene);
  const covered = flights.some(({ target }) => target === "discard") ? scene.top : null;
  for (const { source, card } of flights) move(scene, goal, source, card, -1);
  for (const { target, card } of flights) move(scene, goal, target, card, +1);
  board.show(scene, covered);
  const gap = (all - each) / Math.max(flights.length - 1, 1);
  const landings = locate(board, flights, "target").map((arrival, index) =>
    glide(board, flights[index].card, starts[index], arrival, each, index * gap),
  );
  await Promise.all(landings);
}

/** A place is "draw", "discard", "hand-SEAT" or "spread-SEAT-KEY". */
function parse(place) {
  const [kind, seat, key] = place.split("-");
  return { kind, seat: Number(seat), key: Number(key) };
}

function move(scene, goal, where, card, change) {
  const { kind, seat, key } = parse(where);
  const place = scene.places[seat];
  if (kind === "draw") scene.draw_count = Math.max(scene.draw_count + change, 0);
  else if (kind === "discard") Object.assign(scene, { top: change > 0 ? card : null, wanted: [] });
  else if (kind === "hand") {
    place.count = Math.max(place.count + change, 0);
    if (change > 0) place.cards?.push(card);
    else place.cards?.splice(place.cards.indexOf(card), 1);
  } else {
    const find = ({ spreads }) => spreads.find((spread) => spread.key === key);
    if (!find(place)) place.spreads.push({ ...find(goal.places[seat]), cards: [] });
    find(place).cards.push(card);
  }
}

/** For each flight, the element of its card at one end. No two get the same. */
function locate(board, flights, end) {
  const used = new Set();
  return flights.map((flight) => {
    const { kind, seat, key } = parse(flight[end]);
    const pile = board.piles[kind];
    if (pile) return kind === "draw" ? pile : (pile.lastElementChild ?? pile);
    const fan = kind === "hand" ? board.seats[seat].hand : board.seats[seat].spread(key);
    const fits = (card) => !used.has(card) && [null, flight.card].includes(card.face);
    const card = fan.cards.findLast(fits);
    used.add(card);
    return card?.element ?? board.seats[seat].plate;
  });
}

async function glide(board, face, from, arrival, seconds, delay) {
  const to = arrival.getBoundingClientRect();
  const width = Math.max(from.width, to.width);
  const at = (box) => `translate(${box.x}px, ${box.y}px) scale(${box.width / width})`;
  const ghost = withVariables(el("div.ghost", { "aria-hidden": "true" }), { card: `${width}px` });
  ghost.append(board.kit.picture(face));
  board.element.append(ghost);
  arrival.classList.add("landing");
  const path = prefersStillness()
    ? { transform: [at(to), at(to)], opacity: [0, 1] }
    : { transform: [at(from), at(to)] };
  const timing = { duration: seconds * 1000, delay: delay * 1000 };
  ghost.animate(path, { ...timing, fill: "both", easing: "cubic-bezier(.4, 0, .2, 1)" });
  await sleep(delay + seconds);
  arrival.classList.remove("landing");
  ghost.remove();
}
