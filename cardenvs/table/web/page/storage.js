// What the browser keeps. It may refuse, and then the page only forgets.

const MOST_SEATS = 50; // their tokens must fit in one request

function keeper(storage) {
  const attempt = (action) => {
    try {
      return action(window[storage]);
    } catch {
      return null;
    }
  };
  return {
    get: (key) => attempt((kept) => JSON.parse(kept.getItem(key))),
    set: (key, value) => attempt((kept) => kept.setItem(key, JSON.stringify(value))),
  };
}

export const inThisTab = keeper("sessionStorage");
const inThisBrowser = keeper("localStorage");

/** The tokens of the seats that were opened here, the latest first. */
export const knownSeats = () => inThisBrowser.get("seats") ?? [];
const without = (token) => knownSeats().filter((each) => each !== token);
export const forgetSeat = (token) => inThisBrowser.set("seats", without(token));
export const rememberSeat = (token) =>
  inThisBrowser.set("seats", [token, ...without(token)].slice(0, MOST_SEATS));

export const lastSetup = (game) => inThisBrowser.get(`setup ${game}`);
export const rememberSetup = (setup) => inThisBrowser.set(`setup ${setup.game}`, setup);
