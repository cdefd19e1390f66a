// The Skills page: what is listed, searching it, and switching.

/** @import { Level, Listing, Skill, State, Subject } from "./api.js" */
/** @import { View } from "./cards.js" */
import { call } from "./api.js";
import { addPackCard, nativeCard, packCard } from "./cards.js";
import { action, counted, element, fill, find, notice, toast } from "./dom.js";
import { currentPlace, narrowest, reach } from "./place.js";

/** The cards share this many rows until more are asked for, which keeps thousands of skills quick. */
const ROW_BUDGET = 150;
const FEWEST_ROWS = 3;

const page = find("div", "skills");
const search = find("input", "search");

/** @type {{ level: Level, listing: Listing } | undefined} */
let shown;
/** @type {View["rows"]} */
const rows = new Map();
/** @type {View["texts"]} */
const texts = new Map();
let switchesUnderWay = 0;

/**
 * @param {Level} level
 * @returns {Promise<Level>} The level as the server understood it.
 */
export async function showSkills({ project, issue }) {
  const answer = await call("skills", { level: { project, issue } }).catch((error) => {
    // What is on show may be of another level, or no longer true.
    page.hidden = true;
    throw error;
  });
  // An idle redraw would swallow the click that brought the window back.
  if (JSON.stringify(answer) !== JSON.stringify(shown) && switchesUnderWay === 0) {
    shown = answer;
    draw();
  }
  page.hidden = currentPlace().page !== "skills";
  return answer.level;
}

/**
 * @param {Level} level
 * @param {Subject} subject
 * @param {State} state
 */
async function store(level, subject, state) {
  switchesUnderWay += 1;
  try {
    const { file } = await call("set", { level, subject, state });
    toast(confirmation(level, subject, state, file));
  } finally {
    // After a refusal too, so that the control goes back to what is stored.
    switchesUnderWay -= 1;
    shown = undefined;
    await showSkills(currentPlace());
  }
}

/**
 * @param {Level} level
 * @param {Subject} subject
 * @param {State} state
 * @param {string} file
 */
function confirmation(level, subject, state, file) {
  const [name, byDefault] = "pack" in subject ? [subject.pack, "off"] : [subject.skill, "on"];
  if (narrowest(level) === "global" && state === byDefault && !name.includes("/")) {
    return `${name} is ${state} by default, so no global value is stored.`;
  }
  const where = level.issue ? `, in ${file}` : "";
  return `${name}: ${state} ${reach(level)}${where}. It applies from the next launch.`;
}

/**
 * @param {Level} level
 * @param {string} name
 */
async function toggleText(level, name) {
  if (!texts.delete(name)) {
    texts.set(name, (await call("skillText", { level, name })).text);
  }
  draw();
}

function draw() {
  if (!shown) {
    return;
  }
  const { level, listing } = shown;
  const words = search.value.toLowerCase().replaceAll(":", "/").split(/\s+/).filter(Boolean);
  /** @param {string} text */
  const hasWords = (text) => words.every((word) => text.toLowerCase().replaceAll(":", "/").includes(word));
  /** @param {Skill[]} skills */
  const matching = (skills) => skills.filter((skill) => hasWords(`${skill.name} ${skill.description}`));

  const packs = listing.packs
    .map((pack) => ({ pack, skills: matching(pack.skills) }))
    .filter(({ pack, skills }) => skills.length > 0 || hasWords(pack.id));
  const native = matching(listing.native);
  const found = packs.reduce((sum, { skills }) => sum + skills.length, native.length);
  const isSearch = words.length > 0;

  /** @type {View} */
  const view = {
    level: narrowest(level),
    rows,
    texts,
    firstRows: Math.max(FEWEST_ROWS, Math.floor(ROW_BUDGET / (packs.length + 1))),
    isSearch,
    draw,
    store: (subject, state) => action(() => store(level, subject, state))(),
    toggleText: (name) => action(() => toggleText(level, name))(),
  };
  find("h1", "skills-title").textContent = level.project ? `Skills ${reach(level)}` : "Global skills";
  find("p", "skills-summary").textContent = isSearch ? `${counted(found, "skill")} found` : summary(listing);

  const focused = document.activeElement?.id ?? "";
  const nothing = `No skill has “${search.value.trim()}” in its name or description.`;
  fill(find("div", "listing"), [
    ...listing.warnings.map((warning) => notice("warning", warning)),
    ...packs.map(({ pack, skills }) => packCard(view, pack, skills)),
    !isSearch && addPackCard(listing.packs.length === 0),
    (!isSearch || native.length > 0) && nativeCard(view, listing.native, native),
    isSearch && packs.length + found === 0 && element("p", { className: "card empty" }, nothing),
  ]);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {Listing} listing */
function summary({ packs, native }) {
  const all = [...packs.flatMap((pack) => pack.skills), ...native];
  const enabled = all.filter((skill) => skill.enabled);
  if (enabled.length === 0) {
    return all.length > 0 ? `None of ${counted(all.length, "skill")} is on.` : "No skills yet.";
  }
  const tokens = counted(
    enabled.reduce((sum, skill) => sum + skill.tokens, 0),
    "token",
  );
  const on = `${enabled.length.toLocaleString("en")} of ${counted(all.length, "skill")} on`;
  return `${on}, adding about ${tokens} to every conversation.`;
}

addEventListener("hashchange", () => {
  // At another level, the same name may be another project's skill.
  texts.clear();
  shown = undefined;
});
search.addEventListener("input", () => {
  rows.clear();
  draw();
});
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "radio";
  if (event.key === "/" && !page.hidden && !isTyping) {
    event.preventDefault();
    search.focus();
  }
});
