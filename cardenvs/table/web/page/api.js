// Talks to the server.

const RETRY_SECONDS = [0.3, 1, 2, 4];
const QUIET_SECONDS = 2; // after which the server is asked whether it is there
const ANSWER_SECONDS = 3; // after which it is not
const REQUEST_SECONDS = 15;

/** An error in a child's words. Its `detail` is for the adult beside them. */
class Refusal extends Error {
  constructor({ text, error }) {
    super(text);
    this.detail = error === text ? null : error;
  }
}

export function inWords(error) {
  if (error instanceof Refusal) return error.message;
  console.error(error);
  return "Oops! Something went wrong. Load the page again.";
}

/** The response to a GET, or to a POST if there is a body. Anything but success is thrown. */
export async function fetched(address, body, seconds = REQUEST_SECONDS) {
  const options = { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(seconds * 1000) };
  const response = await fetch(address, options).catch(() => {
    throw new Refusal({ text: "The table does not answer. Check the Wi-Fi, and try again." });
  });
  if (response.ok) return response;
  throw new Refusal(await response.json().catch(() => ({ text: "The table is busy. Try again." })));
}

export const request = async (...what) => (await fetched(...what)).json();
export const seatAddress = (token) => `/api/seats/${encodeURIComponent(token)}`;
export const replayAddress = (token) => `${seatAddress(token)}/replay`;

/** A seat's socket. It connects again by itself, unless the server closed it and said why. */
export class Connection {
  #socket = null;
  #timer;
  #failures = 0;
  #isAwaited = false;

  constructor(token, onMessage, onLost) {
    this.address = `ws://${location.host}${seatAddress(token)}`;
    this.onMessage = onMessage;
    this.onLost = onLost;
    this.#open();
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  send(message) {
    this.#socket.send(JSON.stringify(message));
    if (!this.#isAwaited) this.#after(ANSWER_SECONDS, () => this.#check(message));
    this.#isAwaited = true;
  }

  end() {
    clearTimeout(this.#timer);
    if (!this.#socket) return;
    this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = null;
  }

  #open() {
    this.#socket = new WebSocket(this.address);
    this.#after(ANSWER_SECONDS * Math.min(2 + this.#failures, 4), () => this.#lose());
    this.#socket.onclose = () => this.#lose();
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.#failures = 0;
      this.#isAwaited = false;
      this.#after(QUIET_SECONDS, () => this.send({ type: "ping" }));
      if (message.type === "closed") this.end();
      if (message.type !== "pong") this.onMessage(message);
    };
  }

  /** Only a hint may take this long. */
  #check(unanswered) {
    this.#isAwaited = false;
    if (unanswered.type === "hint") this.send({ type: "ping" });
    else this.#lose();
  }

  /** A stalled socket may take minutes to close, so nothing waits for that. */
  #lose() {
    this.end();
    this.onLost();
    this.#after(RETRY_SECONDS[this.#failures++] ?? RETRY_SECONDS.at(-1), () => this.#open());
  }

  #after(seconds, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, seconds * 1000);
  }
}
