// Lets a card be dragged as well as tapped, since that is what a child tries first.

const SLACK = 12; // pixels that a tap may wander

/** `dropped(card, target)` gets the element under the card, once that has left the hand. */
export function allowDragging(hand, dropped) {
  hand.addEventListener("pointerdown", (start) => {
    const card = start.target.closest(".card");
    if (!card || start.button) return;
    const ended = new AbortController();
    const on = (name, listener) => addEventListener(name, listener, { signal: ended.signal });
    const putBack = () => {
      ended.abort();
      card.classList.remove("dragged");
      card.style.translate = "";
    };
    on("pointermove", (event) => {
      const [x, y] = [event.clientX - start.clientX, event.clientY - start.clientY];
      if (Math.hypot(x, y) > SLACK) card.classList.add("dragged");
      if (card.classList.contains("dragged")) card.style.translate = `${x}px ${y}px`;
    });
    on("pointercancel", putBack);
    on("pointerup", ({ clientX, clientY }) => {
      const target = document.elementFromPoint(clientX, clientY);
      const hasLeft = card.classList.contains("dragged") && clientY < hand.getBoundingClientRect().y;
      putBack();
      if (hasLeft && target) dropped(card, target);
    });
  });
}
