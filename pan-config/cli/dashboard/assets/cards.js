// How a pack, the native skills and one skill look. Controls have ids, by which the focus outlasts a redraw.

/** @import { Pack, Skill, State, Subject, Toggle } from "./api.js" */
/** @import { Child } from "./dom.js" */
import { command, counted, element, notice } from "./dom.js";

/**
 * @typedef {object} View
 * @property {"global" | "project" | "issue"} level Where the controls store.
 * @property {Map<string, number>} rows How many rows of a card were asked for. None folds it.
 * @property {Map<string, string>} texts The skills that are open for reading.
 * @property {number} firstRows How many rows an open card starts with.
 * @property {boolean} isSearch
 * @property {() => void} draw
 * @property {(subject: Subject, state: State) => void} store
 * @property {(name: string) => void} toggleText
 */

/** A pack with more skills starts folded, so that all packs can be seen at a glance. */
const SMALL_PACK = 8;
const MORE_ROWS = 200;
const CODE = { allowed: "Allowed", withheld: "Withheld until you allow it" };
/** The consents that only one known pack asks for: a label, and the words after `pan skills pack`. */
const OWN_CONSENTS = new Map([
  ["gstack", ["Browser", "browser gstack"]],
  ["sageox", ["Uploads", "sageox upload on --project ."]],
]);
const STATES = /** @type {const} */ ([
  ["on", true],
  ["off", false],
  ["inherit", null],
]);

/**
 * @param {View} view
 * @param {Pack} pack
 * @param {Skill[]} skills Those that match the search.
 */
export function packCard(view, pack, skills) {
  const id = `pack:${pack.id}`;
  const title = element("h2", {}, pack.id);
  const pin = element("span", { className: "quiet" }, pack.ref === pack.commit ? "" : pack.ref);
  return element(
    "section",
    { id, className: "card", ariaLabel: `Pack ${pack.id}` },
    row(element("div", { className: "name" }, title, pin), pack, control(view, { pack: pack.id }, pack)),
    element(
      "div",
      { className: "about stack" },
      !view.isSearch && facts(pack),
      pack.disclosure && notice("info", element("strong", {}, "Disclosure. "), pack.disclosure),
      ...pack.warnings.map((warning) => notice("warning", warning)),
    ),
    skillList(view, id, pack.skills, skills, skills.length <= SMALL_PACK),
  );
}

/** @param {Pack} pack */
function facts(pack) {
  /** @param {string} words */
  const run = (words) => command(`pan skills pack ${words}`);
  const [consent = "", consentWords] = OWN_CONSENTS.get(pack.id) ?? [];
  /** @type {[string, Child][]} */
  const all = [
    ["Source", pack.url],
    ["Commit", element("code", { title: pack.commit }, pack.commit.slice(0, 7))],
    ["Licence", pack.cached && (pack.license ?? "None found")],
    ["Tokens", pack.cached && cost(pack)],
    ["Not applied", pack.cached && (pack.notApplied.join(", ") || "Nothing")],
    ["Restore", !pack.cached && run(`sync ${pack.id}`)],
    ["Update", run(`update ${pack.id}`)],
    ["Its code", pack.code !== "none" && CODE[pack.code]],
    ["Allow it", pack.code === "withheld" && run(`allow-code ${pack.id} on`)],
    [consent, consentWords && run(consentWords)],
  ];
  const entries = all
    .filter(([, value]) => value)
    .map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  return element("dl", {}, ...entries);
}

/** @param {Pack} pack */
function cost({ skills, tokens }) {
  if (skills.some((skill) => skill.enabled)) {
    return `About ${tokens.toLocaleString("en")} in every conversation`;
  }
  return `None now, about ${skills.reduce((sum, skill) => sum + skill.tokens, 0).toLocaleString("en")} with every skill on`;
}

/** @param {boolean} isFirst */
export function addPackCard(isFirst) {
  const add = command("pan skills pack add OWNER/REPO");
  if (!isFirst) {
    return element("p", { className: "aside quiet" }, "Add another pack in a terminal: ", add);
  }
  const about = "A pack is a git repository of skills. Preview and trust one in a terminal, then switch it on here.";
  const parts = [element("h2", {}, "No packs yet"), element("p", {}, about), add];
  return element("section", { className: "card empty" }, ...parts);
}

/**
 * @param {View} view
 * @param {Skill[]} all
 * @param {Skill[]} skills Those that match the search.
 */
export function nativeCard(view, all, skills) {
  const about =
    all.length > 0
      ? "The harnesses find these by themselves. Each is on until you switch it off."
      : "None found. Skills in ~/.claude/skills, ~/.agents/skills and the like would be listed here.";
  const heading = element("div", {}, element("h2", {}, "Native skills"), element("p", { className: "quiet" }, about));
  return element(
    "section",
    { id: "native", className: "card", ariaLabel: "Native skills" },
    element("div", { className: "row" }, heading),
    skillList(view, "native", all, skills, true),
  );
}

/**
 * @param {View} view
 * @param {string} card
 * @param {Skill[]} all
 * @param {Skill[]} skills
 * @param {boolean} startsOpen
 */
function skillList(view, card, all, skills, startsOpen) {
  if (skills.length === 0) {
    return null;
  }
  const limit = view.rows.get(card) ?? (startsOpen || view.isSearch ? view.firstRows : 0);
  /** @param {number} rows */
  const show = (rows) => {
    view.rows.set(card, rows);
    view.draw();
  };
  const count = view.isSearch ? skills.length : all.filter((skill) => skill.enabled).length;
  const fold = element(
    "button",
    {
      id: `${card}:fold`,
      className: "fold",
      ariaExpanded: String(limit > 0),
      onclick: () => show(limit > 0 ? 0 : MORE_ROWS),
    },
    `${count.toLocaleString("en")} of ${counted(all.length, "skill")} ${view.isSearch ? "found" : "on"}`,
  );
  const next = limit > 0 ? skills[limit] : undefined;
  const showMore = () => {
    show(limit + MORE_ROWS);
    document.getElementById(`skill:${next?.name}:read`)?.focus();
  };
  const more = `Show more (${(skills.length - limit).toLocaleString("en")} left)`;
  return element(
    "div",
    {},
    fold,
    element("ul", {}, ...skills.slice(0, limit).map((skill) => skillRow(view, skill))),
    next && element("button", { id: `${card}:more`, className: "more", onclick: showMore }, more),
  );
}

/**
 * @param {View} view
 * @param {Skill} skill
 */
function skillRow(view, skill) {
  const id = `skill:${skill.name}`;
  const text = view.texts.get(skill.name);
  const isOpen = text !== undefined;
  const onclick = () => view.toggleText(skill.name);
  const name = element(
    "div",
    { className: "name" },
    element("button", { id: `${id}:read`, title: "Read its text", ariaExpanded: String(isOpen), onclick }, skill.name),
    skill.optIn && badge("opt-in", "Switching its pack on leaves it off"),
    skill.core && badge("core", "Always on"),
    skill.projectSkill && badge("in project", "Found in the project's directory"),
  );
  const label = element("div", {}, name, element("p", { className: "description quiet" }, skill.description));
  return element(
    "li",
    { id, className: "skill" },
    row(label, skill, control(view, { skill: skill.name }, skill)),
    isOpen && element("pre", { id: `${id}:text`, tabIndex: 0 }, text),
  );
}

/**
 * @param {string} text
 * @param {string} title
 */
function badge(text, title) {
  return element("span", { className: "badge", title }, text);
}

/**
 * @param {Node} label
 * @param {Toggle} toggle
 * @param {Node} choice
 */
function row(label, { enabled, source }, choice) {
  const state = enabled ? "on" : "off";
  const decider = element("span", { className: "quiet", title: "The level that decided" }, source.replace("-", " "));
  const result = element("span", { className: `result ${state}` }, element("strong", {}, state), " ", decider);
  return element("div", { className: "row" }, label, result, choice);
}

/**
 * @param {View} view
 * @param {Subject} subject
 * @param {Toggle} toggle
 */
function control(view, subject, toggle) {
  const [kind, name] = "pack" in subject ? ["pack", subject.pack] : ["skill", subject.skill];
  const group = `${kind}:${name}`;
  const options = STATES.map(([state, value]) => {
    const input = element("input", {
      type: "radio",
      name: group,
      id: `${group}:${state}`,
      value: state,
      checked: toggle[view.level] === value,
      disabled: toggle.source === "core",
      onchange: () => view.store(subject, state),
    });
    return element("label", {}, input, state);
  });
  return element("div", { className: "choice toggle", role: "radiogroup", ariaLabel: `${kind} ${name}` }, ...options);
}
