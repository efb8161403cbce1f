// The guests' links, which only the host may see: to scan, to copy, and to replace.

import { inWords, request, seatAddress } from "./api.js";
import { asAddress, button, el, fill, showDialog, toast } from "./dom.js";
import { avatar } from "./seats.js";

const ONLY_HERE =
  "These links open on this computer only. For phones, a grown-up can start the table with " +
  "cardenvs serve --host 0.0.0.0";

/** The newer clipboard API is kept from pages on a home network, which have no TLS. */
function copy(field) {
  field.select();
  field.setSelectionRange(0, field.value.length);
  toast(document.execCommand("copy") ? "Copied!" : "Hold your finger on the link to copy it.");
}

export class Invitations {
  #links = [];

  constructor(token, players) {
    this.address = `${seatAddress(token)}/links`;
    this.players = players;
  }

  async load(renewedSeat) {
    const asked = renewedSeat === undefined ? [this.address] : [`${this.address}/${renewedSeat}`, "{}"];
    ({ links: this.#links, only_here: this.isOnlyHere } = await request(...asked));
    return this;
  }

  get reach() {
    return this.isOnlyHere && el("p.small-print", {}, ONLY_HERE);
  }

  of(seat) {
    const { name } = this.players[seat];
    const element = el("div.invitation");
    const renew = async () => {
      try {
        await this.load(seat);
        draw();
        toast(`${name} has a new link. The old one no longer works.`);
      } catch (error) {
        toast(inWords(error));
      }
    };
    const draw = () => {
      const { url, qr } = this.#links.find((link) => link.seat === seat);
      const field = el("input", { type: "text", readonly: "", value: url, "aria-label": `Link for ${name}` });
      const code = el("img", { src: asAddress(qr), alt: `QR code for ${name}` });
      const copying = button(".go", "Copy", "copy", () => copy(field));
      fill(element, code, field, copying, button(".quiet", "New link", "again", renew));
    };
    draw();
    return element;
  }

  show() {
    const row = ({ seat }) =>
      el("li", {}, avatar(seat), el("b", {}, this.players[seat].name), this.of(seat));
    showDialog("Friends' links", el("ul.guests", {}, this.#links.map(row)), this.reach);
  }
}
