// Steps through a saved game, with every hand open.

import { inWords, request } from "./api.js";
import { Board } from "./board.js";
import { button, el, fill, roundButton, sleep, toast } from "./dom.js";
import { finalScore } from "./ending.js";
import { loadKit } from "./kit.js";
import { perform } from "./motion.js";
import { goHome } from "./navigation.js";
import { markMoment, momentInWords } from "./review.js";
import { inThisTab } from "./storage.js";

const PAUSE_SECONDS = 0.3;

class Player {
  #frames = [];
  #shown = -1;
  #wanted = 0;
  #isPlaying = false;
  #isBusy = false;
  #moment = null;
  #unmark = null;

  constructor(file, board, { length, frames, players, verdict }, moments) {
    Object.assign(this, { file, board, length, players, verdict, moments });
    this.#frames = frames;
    this.position = el("p.prompt", { role: "status" });
    const range = { type: "range", min: 1, max: length, value: 1, "aria-label": "Step" };
    this.slider = el("input", { ...range, oninput: () => this.go(this.slider.valueAsNumber - 1) });
    this.toggle = el("span");
    const back = roundButton("Step back", "back", () => this.step(-1));
    const next = roundButton("Step forward", "forward", () => this.step(1));
    fill(board.dock, this.position, el("div.transport", {}, back, this.toggle, next, this.slider));
    if (moments.length > 1) {
      const nextMoment = button(".go", "Next big move", "next", () => this.#nextMoment());
      board.near.element.append(el("div.tools", {}, nextMoment));
    }
    this.setPlaying(false);
  }

  /** Two moments can share a step, so this also says which of them is told. */
  goToMoment(moment) {
    this.#moment = moment;
    if (this.#shown === moment.step - 1) this.#showMoment();
    return this.go(moment.step - 1);
  }

  #nextMoment() {
    const { moments } = this;
    const isAtOne = this.#moment?.step === this.#wanted + 1;
    const next = isAtOne ? moments[moments.indexOf(this.#moment) + 1] : moments.find(({ step }) => step > this.#wanted + 1);
    this.goToMoment(next ?? moments[0]);
  }

  step(change) {
    this.go(this.#wanted + change);
  }

  go(index) {
    this.setPlaying(false);
    this.#wanted = Math.min(Math.max(index, 0), this.length - 1);
    return this.#catchUp();
  }

  setPlaying(isPlaying) {
    const hadFocus = this.toggle.contains(document.activeElement);
    const [label, picture] = isPlaying ? ["Pause", "pause"] : ["Play", "play"];
    this.#isPlaying = isPlaying;
    fill(this.toggle, roundButton(label, picture, () => this.setPlaying(!isPlaying)));
    if (hadFocus) this.toggle.firstChild.focus();
    if (isPlaying) this.#catchUp();
  }

  async #catchUp() {
    if (this.#isBusy) return;
    this.#isBusy = true;
    try {
      while (this.#advance()) {
        await this.#show(this.#wanted);
        if (this.#isPlaying) await sleep(PAUSE_SECONDS);
      }
    } catch (error) {
      toast(inWords(error));
    }
    this.#isBusy = false;
    this.setPlaying(false);
  }

  /** Whether there is another frame to show. */
  #advance() {
    const goesOn = this.#isPlaying && this.#wanted === this.#shown;
    if (goesOn && this.#wanted < this.length - 1) this.#wanted++;
    return this.#wanted !== this.#shown;
  }

  async #show(index) {
    const { board } = this;
    const { beats, scene } = await this.#frame(index);
    fill(this.position, `Step ${index + 1} of ${this.length}`);
    this.slider.value = this.#wanted + 1;
    this.outcome?.remove();
    this.#unmark?.();
    if (board.scene && index === this.#shown + 1) {
      await perform(board, beats, scene, () => (this.#wanted === index ? 1 : 0));
    } else {
      fill(board.log);
      board.tell(...beats.map(({ line }) => line));
      board.show(scene);
    }
    this.#shown = index;
    this.#showMoment();
    if (board.element.isConnected) inThisTab.set("step", [location.hash, index + 1]);
    if (index === this.length - 1) this.#showOutcome(scene);
  }

  #showMoment() {
    const moment = [this.#moment, ...this.moments].find((each) => each?.step === this.#shown + 1);
    if (!moment) return;
    if (this.#shown === this.#wanted) this.#moment = moment;
    this.#unmark?.();
    this.#unmark = markMoment(this.board, moment);
    fill(this.position, momentInWords(moment));
    this.board.fitAfresh();
  }

  #showOutcome(scene) {
    const content = [el("b", {}, this.verdict), finalScore(scene, this.players, null)];
    this.outcome = el("section.splash.outcome", { "aria-label": "The end" }, content);
    this.board.stage.append(this.outcome);
    fill(this.position, `Step ${this.length} of ${this.length}: the end`);
  }

  async #frame(index) {
    if (!this.#frames[index]) {
      const { frames } = await request(`/api/frames?start=${index}`, this.file);
      frames.forEach((frame, offset) => (this.#frames[index + offset] = frame));
    }
    return this.#frames[index];
  }
}

/** Until the signal `left`. With a review's `moments` it opens at the `first`, counted from 1. */
export async function showReplay(root, left, file, moments = [], first = 1) {
  const replay = await request("/api/frames", file);
  const board = new Board(await loadKit(replay.kit), replay.title, replay.players, null, goHome, moments[0]?.seat);
  const player = new Player(file, board, replay, moments);
  fill(root, board.element);
  const onKey = ({ key, target }) => {
    const change = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (change && !target.closest("input, dialog")) player.step(change);
  };
  addEventListener("keydown", onKey, { signal: left });
  addEventListener("resize", () => board.refit(), { signal: left });
  left.addEventListener("abort", () => {
    player.setPlaying(false);
    inThisTab.set("step", null);
  });
  const [place, step] = inThisTab.get("step") ?? [];
  if (place === location.hash) await player.go(step - 1); // after a reload
  else if (moments[first - 1]) await player.goToMoment(moments[first - 1]);
  else await player.go(0);
}
