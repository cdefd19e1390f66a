// When to draw the state, and when to read the settings again.

/** @import { Place } from "./place.js" */
import { contextPage } from "./context.js";
import { element, patch } from "./dom.js";
import { isAnyEdited, isBehindFile, loadContext, saveCurrent } from "./drafts.js";
import { draftLinks, top } from "./frame.js";
import { shortcutOf } from "./keys.js";
import { fragment, keyOf, placeIn } from "./place.js";
import { skillsPage } from "./skills.js";
import { changed, changes, load, state } from "./state.js";
import { loadSkills } from "./switches.js";

const WATCH_MILLISECONDS = 1000;

let isPressed = false;
/** Until a level is chosen, the page waits for its directory to be in a project, as `pan add` will make it. */
let isLevelChosen = Boolean(location.hash);

function draw() {
  // What moved between the press and the release would lose the click, or pass it to something else.
  if (isPressed) {
    return;
  }
  const isSkills = state.place.page === "skills";
  document.title = isSkills ? "Skills · pan" : "Context · pan";
  // What a switch adds above the list must not move the next switch from under the pointer.
  const anchor = document.querySelector("#listing:is(:hover, :focus-within)");
  const before = anchor?.getBoundingClientRect().top ?? 0;
  patch(document.body, [
    top(go, startAfresh),
    element("main", { className: "stack" }, draftLinks(), isSkills ? skillsPage() : contextPage()),
    element("p", { id: "toast", role: "status" }, state.toast),
  ]);
  const shift = anchor?.isConnected ? anchor.getBoundingClientRect().top - before : 0;
  if (shift !== 0) {
    scrollBy(0, shift);
  }
  scrollToRevealed();
}

function scrollToRevealed() {
  // The header covers the top of the page, and grows with an error or in a narrow window.
  const covered = document.querySelector(".top")?.clientHeight ?? 0;
  document.documentElement.style.scrollPaddingTop = `calc(${covered}px + 1rem)`;
  if (state.reveal) {
    document.querySelector(state.reveal)?.scrollIntoView({ block: "nearest" });
    state.reveal = "";
  }
}

/** The user has had the chance to mend what refused a switch. */
function startAfresh() {
  changed({ refusal: "" });
  refresh();
}

async function refresh() {
  const frame = await load("projects", "", {});
  changed({ frame: frame ?? state.frame });
  if (!frame) {
    return;
  }
  if (state.place.page === "context") {
    await loadContext();
  } else if (!isLevelChosen && frame.here.project) {
    history.replaceState(null, "", fragment({ page: "skills", ...frame.here }));
    arrive();
  } else {
    await loadSkills();
  }
}

async function watchLayer() {
  if (state.place.page === "context" && !document.hidden && (await isBehindFile())) {
    await refresh();
  }
  setTimeout(watchLayer, WATCH_MILLISECONDS);
}

/** @param {Place} place */
function go(place) {
  // Each key of an issue's id is no step for Back to retrace.
  const isStep = place.project !== state.place.project;
  history[isStep ? "pushState" : "replaceState"](null, "", fragment(place));
  arrive();
}

function arrive() {
  const place = placeIn(location.hash);
  if (keyOf(place) !== keyOf(state.place)) {
    isLevelChosen = true;
    // At another level, the same name may be another project's skill.
    Object.assign(state, { reading: new Set(), touched: new Set(), pending: new Map(), refusal: "" });
  }
  changed({ place });
  refresh();
}

function release() {
  // The click comes after the release, and has to find the page as it was.
  setTimeout(() => {
    isPressed = false;
    draw();
  });
}

changes.addEventListener("change", draw);
addEventListener("pointerdown", ({ button, target }) => {
  isPressed = button === 0 && target instanceof Element && target.matches("main *");
});
addEventListener("click", () => (isPressed = false), { capture: true });
["pointerup", "pointercancel", "blur"].forEach((type) => addEventListener(type, release));
addEventListener("hashchange", arrive);
// Whoever comes back from a terminal or an editor may have changed something there.
addEventListener("focus", startAfresh);
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement && ["text", "search"].includes(event.target.type);
  if (state.place.page === "skills" && event.key === "/" && !isTyping) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  } else if (state.place.page === "context" && shortcutOf(event) === "s" && !event.shiftKey) {
    event.preventDefault();
    saveCurrent();
  }
});
addEventListener("beforeunload", (event) => {
  if (isAnyEdited()) {
    event.preventDefault();
  }
});
arrive();
setTimeout(watchLayer, WATCH_MILLISECONDS);
