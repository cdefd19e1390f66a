// How a pack, the installed plugins, the native skills and the groups look.

/** @import { Group, Installed, Pack, Plugin } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { View } from "./rows.js" */
import { counted, element, figure, notice, quiet } from "./dom.js";
import {
  badge,
  command,
  described,
  foldingList,
  isPluginFound,
  onOf,
  row,
  SHORT_LIST,
  skillList,
  tally,
} from "./rows.js";

const CODE = { allowed: "Allowed", withheld: "Withheld until you allow it" };
const CHOOSERS = {
  global: "the global pin",
  project: "the project",
  "team-file": "the team file",
  worktree: "this checkout",
};
const ORIGINS = { own: "yours", "team-file": "team file", "built-in": "built in" };
/** The consents that only one known pack asks for: a label, and the words after `pan skills pack`. */
const OWN_CONSENTS = new Map([
  ["gstack", ["Browser", "browser gstack"]],
  ["sageox", ["Uploads", "sageox upload on --project ."]],
]);

/**
 * @param {View} view
 * @param {Pack} pack
 */
export function packCard(view, pack) {
  const id = `pack:${pack.id}`;
  const title = described(
    "",
    element("h2", {}, pack.id),
    badge(pack.whole ? "whole" : "skills only", "How much of its plugins is mounted"),
    pack.cached && element("span", { className: "quiet size" }, cost(pack)),
  );
  const byPlugin = Map.groupBy(pack.skills, ({ plugin }) => `${plugin}@${pack.id}`);
  const isWanted = (/** @type {Plugin} */ it) =>
    isPluginFound(view, it) || byPlugin.get(it.name)?.some((skill) => view.found.has(skill));
  const plugins = pack.plugins.filter(isWanted);
  const names = new Set(pack.plugins.map(({ name }) => name));
  const loose = [...byPlugin].flatMap(([name, skills]) => (names.has(name) ? [] : skills));
  /** @param {unknown[]} items */
  const firstRows = (items) => (view.isNarrowed || items.length <= SHORT_LIST ? view.firstRows : 0);
  const isSmall = view.isNarrowed || pack.skills.length <= SHORT_LIST;
  const rowsInPlugin = isSmall ? Math.ceil(view.firstRows / plugins.length) : 0;
  /** @param {Plugin} plugin */
  const pluginRow = (plugin) =>
    element(
      "li",
      { id: `plugin:${plugin.name}`, className: "plugin" },
      row(view, described(plugin.description, element("h3", {}, plugin.name)), { plugin: plugin.name }, plugin),
      skillList(view, `plugin:${plugin.name}`, byPlugin.get(plugin.name) ?? [], rowsInPlugin),
    );
  const on = onOf(pack.plugins, counted(names.size, "plugin"));
  return element(
    "section",
    { id, className: "card", ariaLabel: `Pack ${pack.id}` },
    row(view, title, { pack: pack.id }, pack),
    element(
      "div",
      { className: "about stack" },
      !view.isNarrowed && facts(view, pack),
      pack.disclosure && notice("info", element("strong", {}, "Disclosure. "), pack.disclosure),
      ...pack.warnings.map((warning) => notice("warning", warning)),
    ),
    foldingList(`${id}:plugins`, on, plugins, firstRows(plugins), pluginRow),
    skillList(view, id, loose, firstRows(loose)),
  );
}

/** @param {Pack} pack */
function cost({ skills, tokens }) {
  const inFull = skills.reduce((sum, skill) => sum + skill.tokens, 0);
  return `${figure(tokens)} of ${counted(inFull, "token")} of descriptions on`;
}

/**
 * @param {View} view
 * @param {Pack} pack
 */
function facts(view, pack) {
  /** @param {string} words */
  const run = (words) => command(`pan skills pack ${words}`);
  /** @param {string} commit */
  const short = (commit) => element("code", { title: commit }, commit.slice(0, 7));
  const [consent = "", consentWords] = OWN_CONSENTS.get(pack.id) ?? [];
  const { others = [], flag = "", code = [] } = view.pins[pack.id] ?? {};
  const follows = pack.ref === pack.commit ? "" : ` of ${pack.ref}`;
  const pin = element("span", {}, short(pack.commit), `${follows}, by ${CHOOSERS[pack.pinnedBy]}`);
  const losses = Object.entries(pack.losses).map(([harness, parts]) => `${harness}: ${parts.join(", ")}`);
  /** @type {[string, Child][]} */
  const all = [
    ["Source", pack.url],
    ["Commit", pin],
    ["Licence", pack.cached && (pack.license ?? "None found")],
    ["Also trusted", others.length > 0 && element("span", {}, ...others.flatMap((it) => [short(it), " "]))],
    ["Not applied", pack.notApplied.join(", ")],
    ["Left out in", losses.join("; ")],
    ["Its code", pack.code !== "none" && `${CODE[pack.code]}: ${code.join(", ")}`],
    ["Allow it", pack.code === "withheld" && run(`allow-code ${pack.id} on`)],
    ["Restore", !pack.cached && run(`sync ${pack.id}`)],
    ["Update", run(`update ${pack.id}${flag}`)],
    ["Go back", others.length > 0 && run(`rollback ${pack.id}${flag}`)],
    [consent, consentWords && run(consentWords)],
  ];
  const entries = all
    .filter(([, value]) => value)
    .map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  return element("dl", {}, ...entries);
}

/** @param {boolean} isFirst */
export function addPackCard(isFirst) {
  if (!isFirst) {
    return element("p", { className: "aside quiet" }, "Add another in a terminal: ", command("pan add OWNER/REPO"));
  }
  const about = "A pack is a git repository of skills or plugins. Preview and trust one in a terminal, such as:";
  const parts = [element("h2", {}, "No packs yet"), element("p", {}, about), command("pan add obra/superpowers")];
  return element("section", { className: "card empty" }, ...parts);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {string} about
 * @param {Child} list
 */
function plainCard(id, title, about, list) {
  const heading = element("div", {}, element("h2", {}, title), element("p", { className: "quiet" }, about));
  const top = element("div", { className: "row" }, heading);
  return element("section", { id, className: "card", ariaLabel: title }, top, list);
}

/** @param {View} view */
export function nativeCard(view) {
  const { native } = view.listing;
  const about =
    native.length > 0
      ? "The harnesses find these by themselves. Each is on until you switch it off."
      : "None found. Skills in ~/.claude/skills, ~/.agents/skills and the like would be listed here.";
  return plainCard("native", "Native skills", about, skillList(view, "native", native, view.firstRows));
}

/**
 * @param {View} view
 * @param {Installed[]} plugins
 */
export function installedCard(view, plugins) {
  /** @param {Installed} plugin */
  const pluginRow = (plugin) => {
    const label = described(
      plugin.description,
      element("h3", {}, plugin.name),
      badge(plugin.harness, "Where it is installed"),
      plugin.hasHooks && badge("hooks", "Hiding it stops them, so an issue file cannot"),
      quiet(tally(plugin.skills)),
    );
    const line = row(view, label, { installed: plugin.target }, plugin, `:${plugin.harness}`);
    return element("li", { id: `installed:${plugin.name}:${plugin.harness}`, className: "plugin" }, line);
  };
  const all = view.listing.installed;
  const on = onOf(all, counted(all.length, "plugin"));
  const about = "The harnesses' own. A switch here changes none of their files.";
  return plainCard(
    "installed",
    "Installed plugins",
    about,
    foldingList("installed", on, plugins, view.firstRows, pluginRow),
  );
}

/**
 * @param {View} view
 * @param {Group[]} groups
 */
export function groupsCard(view, groups) {
  /** @param {Group} group */
  const groupRow = ({ name, origin, members }) => {
    const label = described(members.join(", "), element("h3", {}, name), badge(ORIGINS[origin], "Where it is defined"));
    const line = element("div", { className: "row" }, label, command(`pan-launch --group ${name} claude`));
    return element("li", { className: "plugin" }, line);
  };
  const list = foldingList("groups", counted(groups.length, "group"), groups, view.firstRows, groupRow);
  const about = "A launch in a group gets exactly its packs. pan group save NAME makes one of what is on.";
  return plainCard("groups", "Groups", about, list);
}
