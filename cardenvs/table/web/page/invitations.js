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
  #elements = new Map(); // by seat. They are kept, so that whichever screen has one shows its new link

  constructor(token, players) {
    this.address = `${seatAddress(token)}/links`;
    this.players = players;
  }

  async load(renewedSeat) {
    const asked = renewedSeat === undefined ? [this.address] : [`${this.address}/${renewedSeat}`, "{}"];
    const { links, only_here: isOnlyHere } = await request(...asked);
    this.isOnlyHere = isOnlyHere;
    links.forEach((link) => this.#draw(link));
    return this;
  }

  get reach() {
    return this.isOnlyHere && el("p.small-print", {}, ONLY_HERE);
  }

  of(seat) {
    return this.#elements.get(seat);
  }

  show() {
    const row = ([seat, element]) => el("li", {}, avatar(seat), el("b", {}, this.players[seat].name), element);
    showDialog("Friends' links", el("ul.guests", {}, [...this.#elements].map(row)), this.reach);
  }

  #draw({ seat, url, qr }) {
    const { name } = this.players[seat];
    const field = el("input", { type: "text", readonly: "", value: url, "aria-label": `Link for ${name}` });
    const code = el("img", { src: asAddress(qr), alt: `QR code for ${name}` });
    const copying = button(".go", "Copy", "copy", () => copy(field));
    const renewing = button(".quiet", "New link", "again", () => this.#renew(seat));
    this.#elements.set(seat, fill(this.of(seat) ?? el("div.invitation"), code, field, copying, renewing));
  }

  async #renew(seat) {
    try {
      await this.load(seat);
      toast(`${this.players[seat].name} has a new link. The old one no longer works.`);
    } catch (error) {
      toast(inWords(error));
    }
  }
}
