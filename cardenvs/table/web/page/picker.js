// A choice that is no card: a color, a player, or a rule built from its parts.

import { button, capitalized, el, fill, icon } from "./dom.js";

function pickButton(kit, { token, choice, taken }, onclick) {
  const attributes = { type: "button", "data-choice": choice, disabled: taken && "", onclick };
  return el("button.pick", attributes, kit.token(token));
}

/**
 * `chosen(choice, words)` is called once the person has decided. The result's `suggest(choice)`
 * returns the button that then makes that choice.
 */
export function pickerPanel(kit, { text, picker }, longestWords, chosen) {
  const { groups, confirm } = picker;
  const panel = el("section.picker", { "aria-label": "Your choice" }, el("p.lead", {}, text));
  if (confirm) return ruleBuilder(panel, kit, groups, confirm, longestWords, chosen);
  const group = ({ name, picks }) => [
    el("h2", {}, name),
    el("div.picks", {}, picks.map((pick) => pickButton(kit, pick, () => chosen(pick.choice)))),
  ];
  const suggest = (choice) => panel.querySelector(`[data-choice="${choice}"]`);
  return { element: fill(panel, [...panel.children], groups.map(group)), suggest };
}

/** It opens with a whole rule in place, so that one press is enough. */
function ruleBuilder(panel, kit, groups, confirm, maxlength, chosen) {
  const [picks, ideas, sentence] = [el("div.picks"), el("div.ideas"), el("p.sentence")];
  const label = "Your own idea";
  const words = el("input", { type: "text", maxlength, placeholder: label, "aria-label": label });
  const isFree = (pick) => !pick.taken;
  let group, pick, idea;

  const tiles = groups.map((each) => {
    const disabled = !each.picks.some(isFree) && "";
    const onclick = () => choose(each, each.picks[group.picks.indexOf(pick)]);
    return el("button.pick.tile", { type: "button", disabled, onclick }, icon(each.icon), each.name);
  });
  const said = () => (group.ideas.length ? words.value.trim() || idea : "");
  const press = (buttons, isOn) =>
    [...buttons].forEach((each, index) => each.setAttribute("aria-pressed", isOn(index)));

  function refresh() {
    press(tiles, (index) => groups[index] === group);
    press(picks.children, (index) => group.picks[index] === pick);
    press(ideas.querySelectorAll(".pick"), (index) => group.ideas[index] === said());
    fill(sentence, "On ", kit.token(pick.token), ` ${`${group.text} ${said()}`.trim()}.`);
  }

  function triggerButton(each) {
    return pickButton(kit, each, () => {
      pick = each;
      refresh();
    });
  }

  function useIdea(text) {
    idea = text;
    words.value = "";
    refresh();
  }

  const ideaButton = (text) => el("button.pick", { type: "button", onclick: () => useIdea(text) }, capitalized(text));
  // A small screen has this in place of a button for each.
  const nextIdea = () => useIdea(group.ideas[(group.ideas.indexOf(idea) + 1) % group.ideas.length]);
  const anotherIdea = button(".quiet", "Another idea", "again", nextIdea);

  function choose(newGroup, wanted) {
    group = newGroup;
    pick = wanted && isFree(wanted) ? wanted : group.picks.find(isFree);
    idea = group.ideas[0];
    fill(picks, group.picks.map(triggerButton));
    fill(ideas, group.ideas.length > 0 && [group.ideas.map(ideaButton), anotherIdea, words]);
    refresh();
  }

  const finish = () => chosen(pick.choice, said());
  const finishButton = button(".go", confirm, "star", finish);
  words.addEventListener("input", refresh);
  words.addEventListener("keydown", (event) => event.key === "Enter" && finish());
  choose(groups.find((each) => each.picks.some(isFree)));
  fill(
    panel,
    [...panel.children],
    [el("h2", {}, "What happens?"), el("div.picks.tiles", {}, tiles), ideas],
    [el("h2", {}, "On which card?"), picks],
    el("footer", {}, sentence, finishButton),
  );

  function suggest(choice) {
    const isIt = (each) => each.choice === choice;
    const owner = groups.find((each) => each.picks.some(isIt));
    choose(owner, owner.picks.find(isIt));
    return finishButton;
  }
  return { element: panel, suggest };
}
