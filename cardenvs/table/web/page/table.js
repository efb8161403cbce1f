// A game in play: takes the server's messages in order, at a pace that a person can follow.

import { Connection } from "./api.js";
import { Board } from "./board.js";
import { Controls } from "./controls.js";
import { button, clearToast, el, fill, toast } from "./dom.js";
import { endingPanel } from "./ending.js";
import { loadKit } from "./kit.js";
import { perform } from "./motion.js";
import { notice, waitingRoom } from "./notices.js";

const FAR_BEHIND = 3; // updates
const HURRIED = 0.3; // of the usual time

class Table {
  #queue = Promise.resolve();
  #backlog = 0;
  #turn = null; // the newest, which a call needs even while earlier cards are still moving
  #asked = null;
  #awaitsAnswer = false;

  constructor(root, token, menu) {
    Object.assign(this, { root, token, menu });
    this.banner = el("p.banner", { role: "status" });
    const lost = () => fill(this.banner, "Connection lost. Trying again...");
    this.connection = new Connection(token, (message) => this.#receive(message), lost);
  }

  #receive(message) {
    this.#awaitsAnswer = false;
    if (message.type === "refused") return toast(message.text);
    if (message.type === "update") this.#turn = message.turn;
    this.#backlog++;
    this.#queue = this.#queue
      .then(() => this[message.type](message))
      .catch((error) => {
        this.connection.end();
        this.closed({ text: error.message, can_return: true });
      })
      .finally(() => this.#backlog--);
  }

  /** One at a time, so that a double tap is one move. */
  #send(message) {
    if (this.#awaitsAnswer) return;
    this.#awaitsAnswer = true;
    clearToast();
    this.connection.send({ ...message, turn: this.#turn });
  }

  // One method for each type of message.

  async welcome({ title, kit, seat, players, pace, log }) {
    Object.assign(this, { seat, players, pace, log });
    this.board = new Board(await loadKit(kit), title, players, seat);
    this.controls = new Controls(this.board, this.menu.longest.words, (m) => this.#send(m));
    this.#asked = null;
  }

  waiting({ away }) {
    fill(this.root, waitingRoom(this.token, this.players, away));
  }

  async update({ turn, beats, scene, prompt, away }) {
    const { board, controls } = this;
    if (!board.element.isConnected) {
      fill(this.root, board.element, this.banner);
      board.tell(...this.log);
    }
    const missing = away.map((seat) => this.players[seat].name).join(" and ");
    fill(this.banner, missing && !scene.winners.length && `Waiting for ${missing} to come back...`);
    // Somebody's coming or going must not undo a rule that is half built.
    const asked = JSON.stringify([turn, prompt]);
    if (asked === this.#asked && !beats.length && !prompt.seconds) return;
    this.#asked = asked;
    this.ending?.remove();
    if (beats.length) controls.rest();
    const pace = () => this.pace * (this.#backlog > FAR_BEHIND ? HURRIED : 1);
    await perform(board, beats, scene, pace);
    if (turn !== this.#turn) return;
    controls.ask(prompt);
    if (scene.winners.length) this.#end(prompt.text, scene.winners);
  }

  hint({ turn, hint }) {
    if (turn === this.#turn) this.controls.showHint(hint);
  }

  closed({ text, can_return: canReturn }) {
    const again = canReturn && button(".go", "Play here", "play", () => location.reload());
    fill(this.root, again ? notice(text, again) : notice(text));
  }

  #end(text, winners) {
    const hasLost = this.seat !== null && !winners.includes(this.seat);
    this.ending = endingPanel(this.token, text, hasLost, () => this.#send({ type: "again" }));
    this.board.dock.after(this.ending);
    this.ending.querySelector("button").focus();
  }
}

/** Until the signal `left`. */
export function showTable(root, left, token, menu) {
  if (left.aborted) return;
  const table = new Table(root, token, menu);
  addEventListener("keydown", (event) => table.controls?.onKey(event), { signal: left });
  left.addEventListener("abort", () => table.connection.end());
}
