// The frame around both pages: the links, the level picker, and when to read the settings again.

/** @import { Project } from "./api.js" */
/** @import { Place } from "./place.js" */
import { call } from "./api.js";
import { showContext } from "./context.js";
import { action, element, fill, find } from "./dom.js";
import { currentPlace, fragment } from "./place.js";
import { showSkills } from "./skills.js";

const PAGES = /** @type {const} */ ({ skills: "Skills", context: "Context" });

const projectPicker = find("select", "project");
const issuePicker = find("input", "issue");

const refresh = action(async () => {
  const { projects, here } = await call("projects", {});
  if (!location.hash) {
    history.replaceState(null, "", fragment({ page: "skills", ...here }));
  }
  const place = currentPlace();
  drawFrame(place, projects);
  if (place.page === "context") {
    await showContext();
    return;
  }
  // A typed issue comes back in upper case, with the project that owns it.
  const resolved = { ...place, ...(await showSkills(place)) };
  if (fragment(resolved) !== fragment(place) && fragment(place) === fragment(currentPlace())) {
    history.replaceState(null, "", fragment(resolved));
    drawFrame(resolved, projects);
  }
});

let drawnFrame = "";

/**
 * @param {Place} place
 * @param {Project[]} projects
 */
function drawFrame(place, projects) {
  // Drawing the same again would close an open menu, and wipe a half-typed issue.
  const frame = JSON.stringify([place, projects]);
  if (frame === drawnFrame) {
    return;
  }
  drawnFrame = frame;

  document.title = `${PAGES[place.page]} · pan`;
  for (const page of /** @type {Place["page"][]} */ (Object.keys(PAGES))) {
    const isCurrent = page === place.page;
    const ariaCurrent = isCurrent ? "page" : null;
    Object.assign(find("a", `${page}-link`), { href: fragment({ ...place, page }), ariaCurrent });
    find("div", page).hidden ||= !isCurrent;
  }

  const options = projects.map(({ key }) => element("option", { value: key }, key));
  const none = element("option", { disabled: true }, "None yet: run pan project add");
  fill(projectPicker, [
    element("option", { value: "" }, "Global"),
    element("optgroup", { label: "Projects" }, ...(options.length > 0 ? options : [none])),
  ]);
  projectPicker.value = place.project ?? "";

  const chosen = projects.filter(({ key }) => !place.project || key === place.project);
  const issues = chosen.flatMap((project) => project.issues).map((value) => element("option", { value }));
  fill(find("datalist", "issues"), issues);
  find("label", "issue-field").hidden = place.page !== "skills" || projects.length === 0;
  issuePicker.placeholder = `${chosen[0]?.prefixes[0] ?? "PAN"}-…`;
  issuePicker.value = place.issue ?? "";
}

projectPicker.addEventListener("change", () => {
  location.hash = fragment({ ...currentPlace(), project: projectPicker.value, issue: null });
});
issuePicker.addEventListener("change", () => {
  location.hash = fragment({ ...currentPlace(), issue: issuePicker.value.trim() });
});
find("form", "level").addEventListener("submit", (event) => event.preventDefault());
find("button", "retry").addEventListener("click", refresh);
addEventListener("hashchange", refresh);
// Whoever comes back from a terminal or an editor may have changed something there.
addEventListener("focus", refresh);
refresh();
