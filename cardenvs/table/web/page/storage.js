// What the browser keeps. It may refuse, and then the page only forgets.

const VERSION = 1; // of these keys and their values. A kept table has its own
const MOST_SEATS = 50; // their tokens must fit in one request

// Published sites may share an origin, and so its storage.
const FOLDER = new URL(".", location).pathname;
const PREFIX = FOLDER === "/" ? "" : `${FOLDER} `;

function keeper(storage) {
  const attempt = (action) => {
    try {
      return action(window[storage]) ?? null;
    } catch {
      return null;
    }
  };
  const write = (key, value) => (kept) => {
    kept.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  };
  const ours = (kept) => Object.keys(kept).filter((key) => key.startsWith(PREFIX));
  return {
    get: (key) => attempt((kept) => JSON.parse(kept.getItem(PREFIX + key))),
    /** Returns whether it was kept. */
    set: (key, value) => Boolean(attempt(write(key, value))),
    remove: (key) => attempt((kept) => kept.removeItem(PREFIX + key)),
    keys: () => (attempt(ours) ?? []).map((key) => key.slice(PREFIX.length)),
  };
}

export const inThisTab = keeper("sessionStorage");
export const inThisBrowser = keeper("localStorage");
inThisBrowser.set("version", VERSION);

let unwrittenSeats = null; // so that the first page still leads back to a game

function keepSeats(tokens) {
  unwrittenSeats = inThisBrowser.set("seats", tokens) ? null : tokens;
}

/** The tokens of the seats that were opened here, the latest first. */
export const knownSeats = () => unwrittenSeats ?? inThisBrowser.get("seats") ?? [];
const without = (token) => knownSeats().filter((each) => each !== token);
export const forgetSeat = (token) => keepSeats(without(token));
export const rememberSeat = (token) => keepSeats([token, ...without(token)].slice(0, MOST_SEATS));

export const lastSetup = (game) => inThisBrowser.get(`setup ${game}`);
export const rememberSetup = (setup) => inThisBrowser.set(`setup ${setup.game}`, setup);

/** The visitor's finished games against one bot of a published site. */
export const tallyAgainst = (rival) => inThisBrowser.get(`tally ${rival}`) ?? { played: 0, won: 0 };

export function addToTally(rival, hasWon) {
  const { played, won } = tallyAgainst(rival);
  inThisBrowser.set(`tally ${rival}`, { played: played + 1, won: won + hasWon });
}
