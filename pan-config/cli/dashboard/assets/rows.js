// The parts of the cards: a switch, a row around it, a list that folds, and a command to copy.

/** @import { Listed, Part, Plugin, Skill, Subject, Toggle } from "./api.js" */
/** @import { Child } from "./dom.js" */
import { counted, element, figure } from "./dom.js";
import { isUnfinished } from "./place.js";
import { changed, messageOf, state, toast } from "./state.js";
import { nameOf, store, toggleText } from "./switches.js";

/**
 * @typedef {object} Narrowing
 * @property {boolean} isCurrent Not while the list is that of another level or harness.
 * @property {Skill[]} all
 * @property {Set<Skill>} found Those that pass the search and the filter.
 * @property {(subject: Subject, toggle: Toggle, text: string) => boolean} matches
 * @property {boolean} isNarrowed
 * @property {number} firstRows How many rows an open list starts with.
 *
 * @typedef {Listed & Narrowing} View
 */

/** A longer list starts folded, so that all packs can be seen at a glance. */
export const SHORT_LIST = 8;
const MORE_ROWS = 200;
const ARROW_STEPS = new Map([
  ["ArrowUp", -40],
  ["ArrowDown", 40],
]);
const STATES = /** @type {const} */ (["on", "manual", "off", "inherit"]);

/**
 * @template Item
 * @param {string} id
 * @param {string} label
 * @param {Item[]} items
 * @param {number} firstRows
 * @param {(item: Item) => Child} rowOf
 */
export function foldingList(id, label, items, firstRows, rowOf) {
  const limit = state.rows.get(id) ?? firstRows;
  /** @param {number} rows */
  const show = (rows) => changed({ rows: state.rows.set(id, rows) });
  const showMore = () => {
    show(limit + MORE_ROWS);
    document.getElementById(`${id}:rows`)?.children[limit]?.querySelector("button")?.focus();
  };
  const onclick = () => show(limit > 0 ? 0 : MORE_ROWS);
  const fold = element("button", { id: `${id}:fold`, className: "fold", ariaExpanded: `${limit > 0}`, onclick }, label);
  const left = limit > 0 ? items.length - limit : 0;
  const more = element(
    "button",
    { id: `${id}:more`, className: "more", onclick: showMore },
    `Show ${figure(left)} more`,
  );
  const rows = element("ul", { id: `${id}:rows` }, ...items.slice(0, limit).map(rowOf));
  return items.length > 0 && element("div", { id: `${id}:list` }, fold, rows, left > 0 && more);
}

/**
 * @param {View} view
 * @param {string} id
 * @param {Skill[]} skills
 * @param {number} firstRows
 * @param {(view: View, skill: Skill) => Child} [rowOf]
 */
export function skillList(view, id, skills, firstRows, rowOf = skillRow) {
  const found = skills.filter((skill) => view.found.has(skill));
  return foldingList(id, tally(view, skills), found, firstRows, (skill) => rowOf(view, skill));
}

/** @param {Toggle[]} toggles */
const countOn = (toggles) => figure(toggles.filter(({ enabled }) => enabled).length);

/**
 * As in "2 of 5 plugins on".
 * @param {Toggle[]} toggles
 * @param {string} noun
 */
export function onOf(toggles, noun) {
  return `${countOn(toggles)} of ${counted(toggles.length, noun)} on`;
}

/**
 * As in "2 of 3 skills on", or "3 of 4 on (3 agents, 1 skill)".
 * @param {View} view
 * @param {(Skill | Part)[]} rows
 */
export function tally({ nouns }, rows) {
  const kinds = [...Map.groupBy(rows, ({ kind }) => nouns[kind] ?? kind)];
  if (kinds.length < 2) {
    return onOf(rows, kinds[0]?.[0] ?? "skill");
  }
  const counts = kinds.map(([kind, all]) => counted(all.length, kind)).join(", ");
  return `${countOn(rows)} of ${figure(rows.length)} on (${counts})`;
}

/**
 * By its own name and description, whatever its skills say.
 * @param {View} view
 * @param {Plugin} plugin
 */
export function isPluginFound(view, plugin) {
  return view.matches({ plugin: plugin.name }, plugin, `${plugin.name} ${plugin.description}`);
}

/**
 * @param {View} view
 * @param {Skill} skill
 */
function skillRow(view, skill) {
  const [id, variant] = [`skill:${skill.name}`, skill.kind === "skill" ? "" : `:${view.nouns[skill.kind]}`];
  const text = view.isCurrent && state.reading.has(skill.name) ? view.texts[skill.name] : undefined;
  const [ariaExpanded, onclick] = [String(text !== undefined), () => toggleText(skill.name)];
  const label = described(
    skill.description,
    element("button", { id: `${id}:read`, title: "Read its text", ariaExpanded, onclick }, skill.name),
    skill.kind !== "skill" && kindBadge(view, skill, "It is switched as a skill is"),
    skill.edited && badge("edited", "An edit of yours applies to it"),
    skill.optIn && badge("opt-in", "Switching its pack on leaves it off"),
    skill.core && badge("core", "Always on"),
    skill.projectSkill && badge("in project", "Found in the project's directory"),
    element("span", { className: "quiet size" }, counted(skill.tokens, "token")),
  );
  return element(
    "li",
    { id: id + variant, className: "skill" },
    row(view, label, { skill: skill.name }, skill, variant),
    text !== undefined && element("pre", { tabIndex: 0 }, text),
  );
}

/**
 * @param {View} view
 * @param {Part} part
 */
export function isPartFound(view, part) {
  return view.matches({ part: part.target }, part, part.target);
}

/**
 * @param {View} view
 * @param {Part} part
 */
export function partRow(view, part) {
  const label = described(
    "",
    element("strong", {}, part.target),
    kindBadge(view, part, "It runs only with its plugin"),
  );
  return element(
    "li",
    { id: `part:${part.target}`, className: "skill" },
    row(view, label, { part: part.target }, part),
  );
}

/**
 * It has no switch of its own, since a harness loads an installed plugin whole or not at all.
 * @param {View} view
 * @param {Skill} skill
 */
export function installedSkillRow(view, skill) {
  const label = described(
    skill.description,
    element("strong", {}, skill.name),
    skill.kind !== "skill" && kindBadge(view, skill, "It is switched with its plugin"),
    element("span", { className: "quiet size" }, counted(skill.tokens, "token")),
  );
  return element("li", { className: "skill" }, element("div", { className: "row" }, label, result(view, skill)));
}

/**
 * @param {string} description
 * @param {Child[]} name
 */
export function described(description, ...name) {
  const text = description && element("p", { className: "description quiet", title: description }, description);
  return element("div", {}, element("div", { className: "name" }, ...name), text);
}

/**
 * @param {string} text
 * @param {string} title
 */
export function badge(text, title) {
  return element("span", { className: "badge", title }, text);
}

/**
 * @param {View} view
 * @param {Skill | Part} row
 * @param {string} title
 */
function kindBadge({ nouns }, { kind }, title) {
  return badge(nouns[kind] ?? kind, title);
}

/**
 * @param {View} view
 * @param {Child} label
 * @param {Subject} subject
 * @param {Toggle} toggle
 * @param {string} [variant] Tells apart the rows of one subject.
 */
export function row(view, label, subject, toggle, variant = "") {
  const remark = view.controls[nameOf(subject) + variant]?.remark;
  const about = element("div", {}, label, view.isCurrent && remark && element("p", { className: "remark" }, remark));
  return element("div", { className: "row" }, about, result(view, toggle), control(view, subject, toggle, variant));
}

/**
 * @param {View} view
 * @param {Toggle} toggle
 */
function result(view, toggle) {
  const outcome = toggle.enabled ? "on" : "off";
  const why = toggle.reason ? "against its switch" : toggle.source.replace("-", " ");
  const decider = element("span", { className: "quiet", title: toggle.reason ?? "What decided" }, why);
  const words = view.isCurrent ? [element("strong", {}, toggle.manual ? "manual" : outcome), " ", decider] : [];
  return element("span", { className: `result ${outcome}` }, ...words);
}

/**
 * @param {View} view
 * @param {Subject} subject
 * @param {Toggle} toggle
 * @param {string} variant
 */
function control(view, subject, toggle, variant) {
  const { stored, canBeManual } = view.controls[nameOf(subject) + variant] ?? {};
  const title = titleOf(view, subject);
  const [name, wish] = [nameOf(subject), state.pending.get(nameOf(subject))];
  const options = STATES.filter((value) => canBeManual || value !== "manual").map((value) => {
    const input = element("input", {
      type: "radio",
      name: name + variant,
      id: `${name}${variant}:${value}`,
      value,
      checked: wish ? wish.state === value : view.isCurrent && stored === value,
      disabled: toggle.source === "core" || isUnfinished(state.place),
      onchange: () => store(subject, value, title),
      onkeydown: scrollOnUpOrDown,
    });
    return element("label", {}, input, value);
  });
  const ariaLabel = "installed" in subject ? title : name.replace(":", " ");
  return element("div", { className: "choice toggle", role: "radiogroup", ariaLabel }, ...options);
}

/**
 * What a person calls it. One switch of an installed plugin holds for each harness that has it.
 * @param {View} view
 * @param {Subject} subject
 */
function titleOf({ listing, harnessTitles }, subject) {
  if (!("installed" in subject)) {
    return Object.values(subject).join();
  }
  const copies = listing.installed.filter(({ target }) => target === subject.installed);
  const harnesses = copies.map(({ harness }) => harnessTitles[harness]).join(" and ");
  return `${subject.installed.split("@")[0]}, installed in ${harnesses}`;
}

/**
 * A radio button would take the next value, which here is stored at once.
 * @param {KeyboardEvent} event
 */
function scrollOnUpOrDown(event) {
  const step = ARROW_STEPS.get(event.key);
  if (step) {
    event.preventDefault();
    scrollBy(0, step);
  }
}

/**
 * A command for the terminal, with a button that copies it.
 * @param {string} line
 */
export function command(line) {
  const onclick = () =>
    navigator.clipboard.writeText(line).then(
      () => toast("Copied. Run it in a terminal."),
      (error) => toast(`Not copied: ${messageOf(error)}`),
    );
  const copy = element("button", { ariaLabel: `Copy ${line}`, onclick }, "Copy");
  return element("span", { className: "command" }, element("code", {}, line), copy);
}
