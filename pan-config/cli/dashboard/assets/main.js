// When to draw the state, and when to read the settings again.

/** @import { Place } from "./place.js" */
import { contextPage } from "./context.js";
import { element, patch } from "./dom.js";
import { isAnyEdited, loadContext, saveCurrent } from "./drafts.js";
import { draftLinks, top } from "./frame.js";
import { fragment, keyOf, placeIn } from "./place.js";
import { skillsPage } from "./skills.js";
import { changed, changes, load, state } from "./state.js";
import { loadSkills } from "./switches.js";

let isPressed = false;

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
    top(go, refresh),
    element("main", { className: "stack" }, draftLinks(), isSkills ? skillsPage() : contextPage()),
    element("p", { id: "toast", role: "status" }, state.toast),
  ]);
  const shift = anchor?.isConnected ? anchor.getBoundingClientRect().top - before : 0;
  if (shift !== 0) {
    scrollBy(0, shift);
  }
}

async function refresh() {
  const frame = await load("projects", "", {});
  changed({ frame: frame ?? state.frame });
  if (frame && !location.hash) {
    go({ page: "skills", ...frame.here });
  } else if (frame) {
    await (state.place.page === "skills" ? loadSkills() : loadContext());
  }
}

/** @param {Place} place */
function go(place) {
  // Each key of an issue's id is no step for Back to retrace.
  const isStep = location.hash && place.project !== state.place.project;
  history[isStep ? "pushState" : "replaceState"](null, "", fragment(place));
  arrive();
}

function arrive() {
  const place = placeIn(location.hash);
  if (keyOf(place) !== keyOf(state.place)) {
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
addEventListener("focus", refresh);
addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement && ["text", "search"].includes(event.target.type);
  if (state.place.page === "skills" && event.key === "/" && !isTyping) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  } else if (state.place.page === "context" && event.key === "s" && (event.ctrlKey || event.metaKey)) {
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
