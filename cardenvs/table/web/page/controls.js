// Shows what a person may do, and turns their taps, drags and keys into gestures.
// Whether a gesture is allowed is for the server to say, with the reason.

import { button, el, fill, icon, withVariables } from "./dom.js";
import { allowDragging } from "./dragging.js";
import { hintPanel } from "./hint.js";
import { pickerPanel } from "./picker.js";

const NO_PROMPT = { text: "", offers: [], picker: null, selects: false, calls: [], seconds: null };
const faceOf = (card) => Number(card.dataset.face);

export class Controls {
  #prompt = NO_PROMPT;
  #isLive = false;
  #selected = new Set();
  #hint = null;
  #picker = null;
  #usesKeyboard = false;

  /** `send(message)` passes a move or a request for a hint on. */
  constructor(board, longestWords, send) {
    Object.assign(this, { board, longestWords, send });
    this.text = el("p.prompt", { role: "status" });
    this.offers = el("div.offers");
    this.calls = el("div.calls");
    this.hintButton = button(".glass", "Hint", "hint", () => send({ type: "hint" }));
    this.hintButton.setAttribute("aria-keyshortcuts", "h");
    fill(board.dock, this.text, this.offers);
    if (!board.near.own) return;
    const sort = button(".glass", "Sort", "sort", () => this.#sort());
    board.near.element.append(el("div.tools", {}, sort, this.hintButton), this.calls);
    board.element.addEventListener("click", ({ target }) => this.#tap(target));
    board.element.addEventListener("pointerdown", () => (this.#usesKeyboard = false));
    allowDragging(board.near.hand.element, (card, target) => this.#drop(card, target));
  }

  /** While cards move, only the calls can be made. */
  rest() {
    this.#offer({ ...NO_PROMPT, calls: this.#prompt.calls, selects: this.#prompt.selects }, false);
  }

  ask(prompt) {
    this.#offer(prompt, true);
    if (this.#usesKeyboard && document.activeElement === document.body) {
      this.board.element.querySelector(".picker button, .card.legal, .offers button")?.focus();
    }
  }

  showHint(hint) {
    const { to, cards, choice } = hint.best.gesture;
    this.#hint?.remove();
    this.#hint = hintPanel(hint, () => this.#hint.remove());
    this.board.element.append(this.#hint);
    if (this.#prompt.selects) this.#selected = new Set(cards);
    this.#picker?.suggest(choice);
    this.#mark();
    const cardsMeant = this.#cards().filter((card) => cards.includes(faceOf(card)));
    const place = to === "picker" ? `.pick[data-choice="${choice}"]` : `[data-to="${to}"]`;
    const meant = cards.length ? cardsMeant : this.board.element.querySelectorAll(place);
    for (const element of meant) element.classList.add("hinted");
  }

  onKey(event) {
    this.#usesKeyboard = true;
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.target.closest("input, dialog") || !this.board.near.own) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const key = event.key.toLowerCase();
    if (step) {
      const cards = this.#cards();
      const at = cards.indexOf(document.activeElement);
      cards.at(at < 0 ? 0 : (at + step) % cards.length)?.focus();
    } else if (key === "escape") this.#hint?.remove();
    else this.board.element.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`)?.click();
  }

  #offer(prompt, isLive) {
    const hasNewCalls = prompt.calls.length !== this.#prompt.calls.length;
    this.#prompt = prompt;
    this.#isLive = isLive;
    this.#hint?.remove();
    const held = this.#cards().map(faceOf);
    this.#selected = new Set([...this.#selected].filter((face) => held.includes(face)));
    const canAct = prompt.offers.length > 0 || prompt.picker !== null;
    const clock = prompt.seconds && withVariables(el("span.clock"), { time: `${prompt.seconds}s` });
    fill(this.text, prompt.text, clock).classList.toggle("yours", canAct);
    this.hintButton.disabled = !canAct;
    const labelled = prompt.offers.filter((offer) => offer.label);
    fill(this.offers, labelled.map((offer) => this.#button(offer, () => this.#accept(offer))));
    if (hasNewCalls) {
      const call = (offer) => this.#button(offer, () => this.send({ type: "move", to: offer.to }));
      fill(this.calls, prompt.calls.map(call));
    }
    this.#showPicker(prompt);
    this.#mark();
    this.board.near.hand.element.setAttribute("aria-busy", !isLive);
    this.board.fit();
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
    offers.filter((offer) => offer.label).forEach((offer, index) => {
      const isSecondBest = offer.to === "pass" && offers.length > 1;
      const isReady = !isSecondBest && (isOpen(offer) || this.#takesAll(offer));
      this.offers.children[index].classList.toggle("go", isReady);
    });
    for (const old of this.board.element.querySelectorAll(".hinted")) old.classList.remove("hinted");
  }

  #fits({ cards, least, most }) {
    const { size } = this.#selected;
    return least <= size && size <= most && [...this.#selected].every((f) => cards.includes(f));
  }

  #takesAll({ cards, most }) {
    return most >= cards.length;
  }

  /** A button plays the selected cards, or else all the cards that it names. */
  #accept(offer) {
    const takesAll = !this.#fits(offer) && this.#takesAll(offer);
    const cards = takesAll ? offer.cards : [...this.#selected];
    this.#move({ to: offer.to, choice: offer.choice, cards });
  }

  #tap(target) {
    const card = target.closest("button.card");
    const place = target.closest("[data-to]");
    if (card && this.#prompt.selects) {
      const wasSelected = this.#selected.delete(faceOf(card));
      if (this.#prompt.offers.every(({ most }) => most <= 1)) this.#selected.clear();
      if (!wasSelected) this.#selected.add(faceOf(card));
      this.#mark();
    } else if (card) this.#move({ to: "discard", cards: [faceOf(card)] });
    else if (place) {
      const gesture = this.#gestureTo(place);
      const offer = this.#prompt.offers.find(
        ({ to, choice, label }) => label && to === gesture.to && choice === gesture.choice,
      );
      if (offer && (!offer.least || !this.#selected.size)) this.#accept(offer);
      else this.#move({ ...gesture, cards: [...this.#selected] });
    }
  }

  #drop(card, target) {
    const face = faceOf(card);
    if (!this.#prompt.selects) return this.#move({ to: "discard", cards: [face] });
    const place = target.closest("[data-to]");
    const cards = this.#selected.has(face) ? [...this.#selected] : [face];
    const onFelt = { to: target.closest(".middle") && cards.length === 1 ? "discard" : "spread" };
    return this.#move({ ...(place ? this.#gestureTo(place) : onFelt), cards });
  }

  #gestureTo({ dataset: { to, choice } }) {
    return { to, choice: choice === undefined ? null : Number(choice) };
  }

  #move(gesture) {
    if (this.#isLive) this.send({ type: "move", ...gesture });
  }

  #sort() {
    const { board } = this;
    const orders = Object.keys(board.kit.orders);
    board.order = orders[(orders.indexOf(board.order) + 1) % orders.length];
    board.near.show(board.scene.places[board.near.number], board.kit.orders[board.order]);
  }

  #cards() {
    return this.board.near.own ? this.board.near.hand.cards.map(({ element }) => element) : [];
  }
}
