// Talks to the server.

const RETRY_SECONDS = [0.3, 1, 2, 4];

/** The answer to a GET, or to a POST if there is a body. A refusal is thrown, in words. */
export async function request(address, body) {
  const response = await fetch(address, body && { method: "POST", body }).catch(() => {
    throw new Error("The table cannot be reached. Is it still running?");
  });
  if (response.ok) return response.json();
  const refusal = await response.json().catch(() => ({ error: "The table is busy. Try again." }));
  throw new Error(refusal.error);
}

export const replayAddress = (token) => `/api/seats/${encodeURIComponent(token)}/replay`;

/** A seat's socket. It connects again by itself, unless the server closed it and said why. */
export class Connection {
  #socket;
  #failures = 0;
  #ended = false;

  constructor(token, onMessage, onLost) {
    this.address = `ws://${location.host}/api/seats/${encodeURIComponent(token)}`;
    this.onMessage = onMessage;
    this.onLost = onLost;
    this.#open();
  }

  send(message) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(message));
  }

  end() {
    this.#ended = true;
    this.#socket.close();
  }

  #open() {
    if (this.#ended) return;
    this.#socket = new WebSocket(this.address);
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      this.#failures = 0;
      if (message.type === "closed") this.end();
      this.onMessage(message);
    };
    this.#socket.onclose = () => {
      if (this.#ended) return;
      this.onLost();
      const seconds = RETRY_SECONDS[this.#failures++] ?? RETRY_SECONDS.at(-1);
      setTimeout(() => this.#open(), seconds * 1000);
    };
  }
}
