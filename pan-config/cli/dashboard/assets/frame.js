// What both pages have: the links, the pickers, the errors and the way to unsaved text.

/** @import { Place } from "./place.js" */
import { element, notice } from "./dom.js";
import { currentDraft, isEdited, layerLevel } from "./drafts.js";
import { fragment, keyOf } from "./place.js";
import { answer, state } from "./state.js";

/** The value of this worktree in the picker. The others are project keys, which hold no line break. */
const WORKTREE = "\n";

/**
 * @param {(place: Place) => void} go
 * @param {() => void} refresh
 */
export function top(go, refresh) {
  const icon = element("img", { src: "icon.svg", alt: "", width: 24, height: 24 });
  const links = element("nav", { ariaLabel: "Pages" }, link("skills", "Skills"), link("context", "Context"));
  const level = element("div", { id: "level" }, levelPicker(go), issueField(go), harnessPicker(go));
  const bar = element("div", { className: "bar" }, element("span", { className: "brand" }, icon, "pan"), links, level);
  return element("header", { className: "top" }, bar, errors(refresh));
}

/** An issue is shown with the project that owns it, whichever was chosen. */
function shownPlace() {
  const owner = state.place.issue && answer("skills", keyOf(state.place)).value?.level.project;
  return { ...state.place, project: owner || state.place.project };
}

/**
 * @param {Place["page"]} page
 * @param {string} label
 */
function link(page, label) {
  const ariaCurrent = page === state.place.page ? "page" : null;
  return element("a", { id: `${page}-link`, href: fragment({ ...shownPlace(), page }), ariaCurrent }, label);
}

/** @param {(place: Place) => void} go */
function levelPicker(go) {
  const { page, project, worktree, harness } = shownPlace();
  const { projects = [], here, checkout } = state.frame ?? {};
  const keys = new Set([...projects.map(({ key }) => key), ...(project ? [project] : [])]);
  const options = [...keys].map((key) => element("option", { value: key }, key));
  const none = element("option", { disabled: true }, "None yet: run pan add in one");
  /** @param {Event} event */
  const onchange = ({ target }) => {
    const { value } = /** @type {HTMLSelectElement} */ (target);
    const level = here && value === WORKTREE ? { ...here, worktree: true } : { project: value, issue: null };
    go({ page, ...level, harness });
  };
  const offersWorktree = Boolean(checkout) && page === "skills";
  const picker = element(
    "select",
    { id: "project", value: worktree && offersWorktree ? WORKTREE : (project ?? ""), onchange },
    element("option", { value: "" }, "Global"),
    element("optgroup", { label: "Projects" }, ...(keys.size > 0 ? options : [none])),
    offersWorktree && element("option", { id: "worktree", value: WORKTREE }, "This worktree"),
  );
  return element("label", {}, "Level", picker);
}

/** @param {(place: Place) => void} go */
function issueField(go) {
  const { page, project, issue, worktree } = state.place;
  const chosen = (state.frame?.projects ?? []).filter(({ key }) => !project || key === project);
  const field = element("input", {
    id: "issue",
    list: "issues",
    autocomplete: "off",
    spellcheck: false,
    placeholder: `${chosen[0]?.prefixes[0]}-…`,
    value: issue ?? "",
    oninput: ({ target }) => go({ ...state.place, issue: /** @type {HTMLInputElement} */ (target).value.trim() }),
  });
  const known = chosen.flatMap(({ issues }) => issues).map((value) => element("option", { value }));
  const isOffered = page === "skills" && !worktree && chosen.length > 0;
  return isOffered && element("label", {}, "Issue", field, element("datalist", { id: "issues" }, ...known));
}

/** @param {(place: Place) => void} go */
function harnessPicker(go) {
  const titles = Object.entries(state.answers.skills?.value?.harnessTitles ?? {});
  const picker = element(
    "select",
    {
      id: "for-harness",
      value: state.place.harness ?? "",
      onchange: ({ target }) => go({ ...state.place, harness: /** @type {HTMLSelectElement} */ (target).value }),
    },
    element("option", { value: "" }, "All"),
    ...titles.map(([value, title]) => element("option", { value }, title)),
  );
  return state.place.page === "skills" && element("label", {}, "Harness", picker);
}

/**
 * Each stays until the call that failed succeeds.
 * @param {() => void} refresh
 */
function errors(refresh) {
  const [level, layer] = [keyOf(state.place), keyOf(layerLevel())];
  const ofPage =
    state.place.page === "skills"
      ? [answer("skills", level), answer("status", level), { error: state.refusal }]
      : [answer("layer", layer), answer("preview", layer), answer("stale", "")];
  const messages = new Set([answer("projects", ""), ...ofPage].map(({ error }) => error).filter(Boolean));
  const texts = element("div", {}, ...[...messages].map((message) => element("p", {}, message)));
  const retry = element("button", { id: "retry", onclick: refresh }, "Refresh");
  return messages.size > 0 && element("div", { id: "error", role: "alert" }, texts, retry);
}

export function draftLinks() {
  const shown = state.place.page === "context" ? currentDraft() : undefined;
  const links = [...state.drafts.values()]
    .filter((draft) => draft !== shown && isEdited(draft))
    .map(({ level }) => {
      const label = level.project ? `the layer of ${level.project}` : "the global layer";
      return element("a", { href: fragment({ page: "context", ...level }) }, label);
    });
  const list = links.flatMap((one, index) => [index > 0 && ", ", one]);
  return links.length > 0 && element("div", { id: "drafts" }, notice("warning", "Unsaved text in ", ...list, "."));
}
