// Lets a card be dragged as well as tapped, since that is what a child tries first.

const SLACK = 12; // pixels that a finger moves before the card follows
const SLOPPY = 36; // and within which it has still only tapped

/**
 * `tapped(card)` gets the card that was pressed, even if that has slid away since, when no click
 * would reach it. `dropped(card, target)` gets the element under it, unless it was put back.
 */
export function handleCards(hand, tapped, dropped) {
  let byPointer = false;
  hand.addEventListener("click", ({ target, detail }) => {
    const card = target.closest(".card");
    if (card && !(byPointer && detail)) tapped(card); // by a key, or a screen reader
    byPointer = false;
  });
  hand.addEventListener("pointerdown", (start) => {
    const card = start.target.closest(".card");
    if (!card || start.button) return;
    byPointer = true;
    const ended = new AbortController();
    const { signal } = ended;
    const on = (name, listener) =>
      addEventListener(name, (event) => event.pointerId === start.pointerId && listener(event), { signal });
    const moved = (event) => [event.clientX - start.clientX, event.clientY - start.clientY];
    const putBack = () => {
      ended.abort();
      card.classList.remove("dragged");
      card.style.translate = "";
    };
    on("pointermove", (event) => {
      const [x, y] = moved(event);
      if (Math.hypot(x, y) > SLACK) card.classList.add("dragged");
      if (card.classList.contains("dragged")) card.style.translate = `${x}px ${y}px`;
    });
    on("pointercancel", putBack);
    on("pointerup", (event) => {
      const target = document.elementFromPoint(event.clientX, event.clientY);
      const wasDragged = card.classList.contains("dragged");
      putBack();
      const isAtPlace = wasDragged && target?.closest("[data-to]"); // which may lie below the hand
      if (isAtPlace) dropped(card, target);
      else if (Math.hypot(...moved(event)) <= SLOPPY) tapped(card);
      else if (target && event.clientY < hand.getBoundingClientRect().y) dropped(card, target);
    });
  });
}
