// What a person asks of the server. It goes one at a time, so that each knows the newest turn.

import { clearToast, toast } from "./dom.js";

export class Outbox {
  turn = null;
  #unanswered = []; // the first has been sent

  constructor(connection) {
    this.connection = connection;
  }

  /** A double tap is one move. */
  add(message) {
    if (!this.connection.isOpen) return toast("Wait a moment. We are looking for the table.");
    clearToast();
    if (message.type === "hint") return this.#send(message); // it must not hold up a move
    if (JSON.stringify(message) === JSON.stringify(this.#unanswered.at(-1))) return;
    if (this.#unanswered.push(message) === 1) this.#send(message);
  }

  answered() {
    this.#unanswered.shift();
    if (this.#unanswered.length && this.connection.isOpen) this.#send(this.#unanswered[0]);
  }

  lost() {
    if (this.#unanswered.splice(0).length) toast("That may not have got through. Try again in a moment.");
  }

  #send(message) {
    this.connection.send({ ...message, turn: this.turn });
  }
}
