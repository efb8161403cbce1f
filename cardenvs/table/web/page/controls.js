// Shows what a person may do, and turns their taps, drags and keys into gestures.
// Whether a gesture is allowed is for the server to say, with the reason.

import { button, el, fill, icon, toast, withVariables } from "./dom.js";
import { handleCards } from "./dragging.js";
import { hintPanel } from "./hint.js";
import { pickerPanel } from "./picker.js";

const NO_PROMPT = { text: "", offers: [], picker: null, selects: false, calls: [], seconds: null };
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const faceOf = (card) => Number(card.dataset.face);

export class Controls {
  #prompt = NO_PROMPT;
  #selected = new Set();
  #buttons = new Map(); // of the offers that have one
  #hint = null;
  #picker = null;

  /** `send(message)` passes a move or a request for a hint on. */
  constructor(board, longestWords, send) {
    Object.assign(this, { board, longestWords, send });
    this.text = el("p.prompt", { role: "status" });
    this.offers = el("div.offers");
    this.calls = el("div.calls");
    this.hintButton = button(".glass", "Hint", "hint", () => this.#askForHint());
    this.hintButton.setAttribute("aria-keyshortcuts", "h");
    fill(board.dock, this.text, this.offers);
    if (!board.near.own) return;
    const sort = button(".glass", "Sort", "sort", () => this.#sort());
    board.near.element.append(el("div.tools", {}, sort, this.hintButton), this.calls);
    board.element.addEventListener("click", ({ target }) => this.#tapPlace(target.closest("[data-to]")));
    const [tapped, dropped] = [(card) => this.#tapCard(card), (card, target) => this.#drop(card, target)];
    handleCards(board.near.hand.element, tapped, dropped);
  }

  /** While cards move, nothing is offered. What a person does all the same is still sent. */
  rest({ calls, selects }) {
    const hadPicker = Boolean(this.#picker);
    this.#offer({ ...NO_PROMPT, calls, selects }, false);
    if (hadPicker) this.board.fitAfresh();
  }

  /** The focus goes to what is wanted, unless it is in use for picking cards. */
  ask(prompt) {
    this.#offer(prompt, true);
    this.board.fitAfresh();
    const focused = document.activeElement;
    const isIdle = focused.matches(".card:not(.legal), .pile, .calls *, .tools *") && !prompt.selects;
    if (focused !== document.body && !isIdle) return;
    const wanted = [".picker button:enabled", ".card.legal", ".offers button"];
    const found = wanted.map((selector) => this.board.element.querySelector(selector));
    found.find(Boolean)?.focus({ preventScroll: true });
  }

  /** The focus goes to what makes the move, so that Enter follows the hint. */
  showHint(hint) {
    const { board } = this;
    const { to, cards, choice } = hint.best.gesture;
    this.#hint?.remove();
    this.#hint = hintPanel(hint, () => this.#hint.remove());
    board.notices.append(this.#hint);
    if (this.#prompt.selects) this.#selected = new Set(cards);
    this.#mark();
    const offer = this.#prompt.offers.find((each) => each.to === to && each.choice === choice);
    const control = this.#picker?.suggest(choice) ?? this.#buttons.get(offer);
    const place = board.piles[to] ?? this.#picker?.element.querySelector(`[data-choice="${choice}"]`);
    const meant = cards.length ? this.#cards().filter((card) => cards.includes(faceOf(card))) : [place ?? control];
    for (const element of meant) element?.classList.add("hinted");
    (control ?? meant[0])?.focus({ preventScroll: true });
  }

  /** An Enter that comes before the answer must not play some other card. */
  #askForHint() {
    this.hintButton.focus({ preventScroll: true });
    this.send({ type: "hint" });
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const { board } = this;
    if (event.target.closest("input, dialog") || !board.near.own || !board.element.isConnected) return;
    const key = event.key.toLowerCase();
    const shortcut = board.element.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
    if (event.key in STEPS) {
      event.preventDefault();
      this.#moveFocus(STEPS[event.key]);
    } else if (key === "escape") this.#hint?.remove();
    else if (shortcut) shortcut.click();
    else if (/^[a-z]$/.test(key)) toast("That key does nothing right now.");
  }

  /** Around the picker if one is open, and otherwise around the hand. */
  #moveFocus(step) {
    const all = this.#picker?.element.querySelectorAll("button:enabled") ?? this.#cards();
    const stops = [...all].filter((stop) => stop.offsetParent);
    const at = stops.indexOf(document.activeElement);
    stops.at(at < 0 ? 0 : (at + step) % stops.length)?.focus();
  }

  #offer(prompt, isLive) {
    const hasNewCalls = prompt.calls.length !== this.#prompt.calls.length;
    this.#prompt = prompt;
    this.#hint?.remove();
    const held = this.#cards().map(faceOf);
    this.#selected = new Set([...this.#selected].filter((face) => held.includes(face)));
    const canAct = prompt.offers.length > 0 || prompt.picker !== null;
    const clock = prompt.seconds && withVariables(el("span.clock"), { time: `${prompt.seconds}s` });
    fill(this.text, prompt.text, clock).classList.toggle("yours", canAct);
    this.hintButton.classList.toggle("resting", !canAct);
    const labelled = prompt.offers.filter((offer) => offer.label);
    this.#buttons = new Map(labelled.map((offer) => [offer, this.#button(offer, () => this.#accept(offer))]));
    fill(this.offers, [...this.#buttons.values()]);
    if (hasNewCalls) {
      const call = (offer) => this.#button(offer, () => this.send({ type: "move", to: offer.to }));
      fill(this.calls, prompt.calls.map(call));
    }
    this.#showPicker(prompt);
    this.#mark();
    this.board.near.hand.element.setAttribute("aria-busy", !isLive);
  }

  #showPicker(prompt) {
    const chosen = (choice, words = "") => this.#move({ to: "picker", choice, words });
    this.#picker?.element.remove();
    this.#picker = prompt.picker && pickerPanel(this.board.kit, prompt, this.longestWords, chosen);
    if (this.#picker) this.board.dock.after(this.#picker.element);
  }

  #button({ to, label, icon: picture, symbol, key }, onclick) {
    const attributes = { "data-offer": to, "aria-keyshortcuts": key || null, onclick };
    const face = picture ? icon(picture) : this.board.kit.symbol(symbol);
    return el("button.button", attributes, face, label);
  }

  /** Light up the cards and places of the legal moves. */
  #mark() {
    const { offers, selects } = this.#prompt;
    const selected = [...this.#selected];
    const isOpen = (offer) => !offer.least || this.#fits(offer) || !selects;
    // Where any card may be discarded, those for a set stand out, or else all until one is picked.
    const sets = offers.filter((offer) => offer.to === "spread");
    const playable = selects && (sets.length || selected.length) ? sets : offers;
    for (const card of this.#cards()) {
      const isLegal = playable.some((offer) => offer.cards.includes(faceOf(card)));
      card.classList.toggle("legal", isLegal);
      card.classList.toggle("dim", !selects && !isLegal && offers.some((offer) => offer.to !== "pass"));
      if (selects) card.setAttribute("aria-pressed", selected.includes(faceOf(card)));
      else card.setAttribute("aria-description", isLegal ? "can be played" : "");
    }
    for (const place of this.board.element.querySelectorAll("[data-to]")) {
      const { to, choice } = this.#gestureTo(place);
      const takes = (offer) => offer.to === to && offer.choice === choice && isOpen(offer);
      const inviting = offers.some((offer) => takes(offer) && (selects || !offer.least));
      place.classList.toggle("legal", inviting);
    }
    for (const [offer, element] of this.#buttons) {
      const isSecondBest = offer.to === "pass" && offers.length > 1;
      element.classList.toggle("go", !isSecondBest && (isOpen(offer) || this.#takesAll(offer)));
    }
    for (const old of this.board.element.querySelectorAll(".hinted")) old.classList.remove("hinted");
  }

  #fits({ cards, least, most }) {
    const { size } = this.#selected;
    return least <= size && size <= most && [...this.#selected].every((f) => cards.includes(f));
  }

  /** A button plays all the cards that it names, unless some of them are selected. */
  #takesAll({ cards, most }) {
    return most >= cards.length && !cards.some((face) => this.#selected.has(face));
  }

  #accept(offer) {
    const cards = this.#takesAll(offer) ? offer.cards : [...this.#selected];
    this.#move({ to: offer.to, choice: offer.choice, cards });
  }

  #tapCard(card) {
    if (!this.#prompt.selects) return this.#move({ to: "discard", cards: [faceOf(card)] });
    const wasSelected = this.#selected.delete(faceOf(card));
    if (this.#prompt.offers.every(({ most }) => most <= 1)) this.#selected.clear();
    if (!wasSelected) this.#selected.add(faceOf(card));
    return this.#mark();
  }

  #tapPlace(place) {
    if (!place) return;
    const gesture = this.#gestureTo(place);
    const offer = this.#prompt.offers.find(
      ({ to, choice, label }) => label && to === gesture.to && choice === gesture.choice,
    );
    if (offer && (!offer.least || !this.#selected.size)) this.#accept(offer);
    else this.#move({ ...gesture, cards: [...this.#selected] });
  }

  #drop(card, target) {
    const face = faceOf(card);
    if (!this.#prompt.selects) return this.#move({ to: "discard", cards: [face] });
    const place = target.closest("[data-to]");
    const cards = this.#selected.has(face) ? [...this.#selected] : [face];
    if (place) return this.#move({ ...this.#gestureTo(place), cards });
    if (cards.length > 1) return this.#move({ to: "spread", cards });
    return toast("Drop it right on the discard pile, or on one of your sets.");
  }

  #gestureTo({ dataset: { to, choice } }) {
    return { to, choice: choice === undefined ? null : Number(choice) };
  }

  #move(gesture) {
    this.send({ type: "move", ...gesture });
  }

  #sort() {
    const { board } = this;
    const orders = Object.keys(board.kit.orders);
    board.order = orders[(orders.indexOf(board.order) + 1) % orders.length];
    board.showSeats();
  }

  #cards() {
    return this.board.near.own ? this.board.near.hand.cards.map(({ element }) => element) : [];
  }
}
