// A double tap is one move, although something else has slid under the finger by the second tap.

const DOUBLE_TAP = 600; // milliseconds
const SAME_SPOT = 40; // pixels
const PRESSING_KEYS = ["Enter", " "];

const isSameSpot = (a, b) =>
  a.key ? Boolean(b.key) : Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < SAME_SPOT;

/** Call the result when a press in the element makes a move. Its echo then reaches nothing. */
export function ignoreEchoes(element) {
  let press = null;
  let moved = null;
  let isEcho = false;
  const on = (name, listener) => element.addEventListener(name, listener, { capture: true });
  const echoes = (event) => moved && event.timeStamp - moved.timeStamp < DOUBLE_TAP && isSameSpot(moved, event);
  const swallow = (event) => {
    event.stopPropagation();
    event.preventDefault();
  };
  on("pointerdown", (event) => (isEcho = echoes(event)) && swallow(event));
  on("pointerup", (event) => (press = event));
  on("click", (event) => isEcho && event.detail && swallow(event));
  on("keydown", (event) => {
    if (event.target.matches("input") || !PRESSING_KEYS.includes(event.key)) press = moved = null;
    else if (event.repeat || echoes(event)) swallow(event);
    else press = event;
  });
  return () => (moved = press);
}
