// The Skills page: its heading, the search and the filter, and which cards follow.

/** @import { Installed, Listed, Pack, Skill, Status } from "./api.js" */
/** @import { View } from "./rows.js" */
import { addPackCard, groupsCard, installedCard, nativeCard, packCard } from "./cards.js";
import { costsCard } from "./costs.js";
import { element, figure, folded, notice } from "./dom.js";
import { isUnfinished, keyOf, narrowest, reach } from "./place.js";
import { command, isPartFound, isPluginFound, onOf } from "./rows.js";
import { answer, changed, state } from "./state.js";
import { nameOf, onlyIn } from "./switches.js";

/** The cards share this many rows until more are asked for, which keeps thousands of skills quick. */
const ROW_BUDGET = 150;
const FEWEST_ROWS = 3;

export function skillsPage() {
  const { place, answers } = state;
  const isCurrent = Boolean(answer("skills", keyOf(place)).value);
  // Until this level's answer is here, the last one holds the rows in place, and shows no value.
  const listed = answer("projects", "").error ? undefined : answers.skills?.value;
  const status = answers.status?.value;
  const level = listed && isCurrent ? listed.level : place;
  const title = narrowest(level) === "global" ? "Global skills" : `Skills ${reach(level)}`;
  // The first list waits for what goes above it, or it would jump.
  const view = listed && answers.status && viewOf(listed, isCurrent);
  const about = isUnfinished(place) ? "Finish the id, or clear it." : view && summary(view);
  const summaryLine = element("p", { id: "skills-summary", className: "quiet", ariaLive: "polite" }, about);
  const isStatusCurrent = isCurrent && Boolean(answer("status", keyOf(place)).value);
  return element(
    "div",
    { id: "skills", className: "stack" },
    element(
      "div",
      { className: "heading" },
      element("div", {}, element("h1", {}, title, onlyIn(place.harness)), summaryLine),
      ...filters(),
    ),
    view &&
      element(
        "div",
        { id: "overview", className: "stack", ariaBusy: String(!isStatusCurrent) },
        ...folded(notices(view, status)),
        status && costsCard(status.costs),
      ),
    view && element("div", { id: "listing", className: "stack", ariaBusy: String(!isCurrent) }, ...cards(view, status)),
  );
}

function filters() {
  /** @param {Event} event */
  const field = ({ target }) => /** @type {HTMLInputElement} */ (target);
  /** @param {Partial<typeof state>} values */
  const narrow = (values) => changed({ ...values, rows: new Map(), touched: new Set() });
  const onlyOn = element("input", {
    id: "only-on",
    type: "checkbox",
    checked: state.onlyOn,
    onchange: (event) => narrow({ onlyOn: field(event).checked }),
  });
  const search = element("input", {
    id: "search",
    type: "search",
    ariaLabel: "Search skills",
    ariaKeyShortcuts: "/",
    placeholder: "Search (press /)",
    autocomplete: "off",
    spellcheck: false,
    value: state.search,
    oninput: (event) => narrow({ search: field(event).value }),
  });
  return [element("label", { className: "filter" }, onlyOn, "Only what is on"), search];
}

/**
 * @param {Listed} listed
 * @param {boolean} isCurrent
 * @returns {View}
 */
function viewOf(listed, isCurrent) {
  /** @param {string} text */
  const plain = (text) => text.toLowerCase().replaceAll(":", "/");
  const words = plain(state.search).split(/\s+/).filter(Boolean);
  /** @type {View["matches"]} */
  const matches = (subject, { enabled }, text) =>
    (!state.onlyOn || enabled || state.touched.has(nameOf(subject))) &&
    words.every((word) => plain(text).includes(word));
  const { packs, native, installed } = listed.listing;
  const own = [...packs.flatMap((pack) => pack.skills), ...native];
  /** @param {Installed} plugin */
  const foundIn = ({ target, skills }) =>
    skills.filter((it) => matches({ installed: target }, it, `${it.name} ${it.description}`));
  const found = new Set([
    ...own.filter((it) => matches({ skill: it.name }, it, `${it.name} ${it.description}`)),
    ...installed.flatMap(foundIn),
  ]);
  const cardCount = [...packs, ...installed].filter(({ skills }) => skills.some((it) => found.has(it))).length + 1;
  return {
    ...listed,
    isCurrent,
    all: [...own, ...installed.flatMap((plugin) => plugin.skills)],
    found,
    matches,
    isNarrowed: words.length > 0 || state.onlyOn,
    firstRows: Math.max(FEWEST_ROWS, Math.floor(ROW_BUDGET / cardCount)),
  };
}

/** @param {View} view */
function summary({ all, found }) {
  const on = onOf(all, "skill");
  return all.length > 0 ? `${on}${state.search.trim() && `, ${figure(found.size)} found`}.` : "No skills yet.";
}

/**
 * @param {View} view
 * @param {Status | undefined} status
 */
function notices({ listing }, status) {
  const { bypasses = [], complaints = [] } = state.frame ?? {};
  const warnings = new Set([...listing.warnings, ...complaints, ...(status?.warnings ?? [])]);
  const bypassed = element("ul", {}, ...bypasses.map((line) => element("li", {}, line)));
  const advice = "These agents start without pan-launch, so no switch on this page reaches them. To change that: ";
  const shims = element("p", {}, advice, command("pan install"));
  return [
    ...[...warnings].map((warning) => notice("warning", warning)),
    bypasses.length > 0 && element("div", { id: "bypasses", className: "notice warning" }, shims, bypassed),
    listing.group && notice("info", `PAN_GROUP is ${listing.group}, so that group decides about packs.`),
    ...(status?.duplicates ?? []).map((it) => notice("warning", `${it.message}. To end that: `, command(it.command))),
    ...(status?.notes ?? []).map((note) => notice("info", note)),
  ];
}

/**
 * @param {View} view
 * @param {Status | undefined} status
 */
function cards(view, status) {
  const { listing, found, matches, isNarrowed } = view;
  /** @param {Skill} skill */
  const isFound = (skill) => found.has(skill);
  /** @param {Pack} pack */
  const showsPack = (pack) =>
    matches({ pack: pack.id }, pack, pack.id) ||
    pack.skills.some(isFound) ||
    pack.parts.some((it) => isPartFound(view, it)) ||
    pack.plugins.some((it) => isPluginFound(view, it));
  /** @param {Installed} it */
  const showsInstalled = (it) =>
    matches({ installed: it.target }, it, `${it.name} ${it.description}`) || it.skills.some(isFound);
  const [packs, installed] = [listing.packs.filter(showsPack), listing.installed.filter(showsInstalled)];
  const nothing = state.search.trim()
    ? `No skill has “${state.search.trim()}” in its name or description${state.onlyOn ? ", and is on" : ""}.`
    : "Nothing is on.";
  const isEmpty = isNarrowed && packs.length + installed.length + found.size === 0;
  return [
    ...packs.map((pack) => packCard(view, pack)),
    !isNarrowed && addPackCard(listing.packs.length === 0),
    installed.length > 0 && installedCard(view, installed),
    (!isNarrowed || listing.native.some(isFound)) && nativeCard(view),
    !isNarrowed && status && groupsCard(view, status.groups),
    isEmpty && element("p", { className: "card empty" }, nothing),
  ];
}
