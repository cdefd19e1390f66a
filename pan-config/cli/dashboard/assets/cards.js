// How a pack, the installed plugins, the native skills and the groups look.

/** @import { Group, Installed, Pack, Part, Pin, Plugin } from "./api.js" */
/** @import { Child } from "./dom.js" */
/** @import { View } from "./rows.js" */
import { counted, element, figure, notice, quiet } from "./dom.js";
import {
  badge,
  command,
  described,
  foldingList,
  installedSkillRow,
  isPartFound,
  isPluginFound,
  onOf,
  partRow,
  row,
  SHORT_LIST,
  skillList,
  tally,
} from "./rows.js";

/** @typedef {(view: View, pack: Pack, pin: Pin) => [string, Child][]} Facts Labels, each with its value if it has one. */

const CODE = { allowed: "Allowed", withheld: "Withheld until you allow it" };
const CHOOSERS = {
  global: "the global pin",
  project: "the project",
  "team-file": "the team file",
  worktree: "this worktree",
};
const ORIGINS = { own: "yours", "team-file": "team file", "built-in": "built in" };

/**
 * @param {View} view
 * @param {Pack} pack
 */
export function packCard(view, pack) {
  const id = `pack:${pack.id}`;
  const title = described(
    "",
    element("h2", {}, pack.id),
    quiet(pack.version),
    badge(pack.whole ? "whole" : "skills only", "How much of its plugins is mounted"),
    pack.cached && element("span", { className: "quiet size" }, cost(pack)),
  );
  const byPlugin = Map.groupBy(pack.skills, ({ plugin }) => `${plugin}@${pack.id}`);
  const partsOf = Map.groupBy(pack.parts, ({ plugin }) => plugin);
  const isWanted = (/** @type {Plugin} */ it) =>
    isPluginFound(view, it) ||
    byPlugin.get(it.name)?.some((skill) => view.found.has(skill)) ||
    partsOf.get(it.name)?.some((part) => isPartFound(view, part));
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
      partList(view, `plugin:${plugin.name}:parts`, partsOf.get(plugin.name) ?? [], rowsInPlugin),
    );
  const on = onOf(pack.plugins, "plugin");
  return element(
    "section",
    { id, className: "card", ariaLabel: `Pack ${pack.id}` },
    row(view, title, { pack: pack.id }, pack),
    element(
      "div",
      { className: "about stack" },
      facts(view, pack),
      pack.disclosure && notice("info", element("strong", {}, "Disclosure. "), pack.disclosure),
      ...(view.notes[pack.id]?.toDo ?? []).map(({ message, command }) =>
        notice("warning", message, " ", command && packCommand(view, pack, command)),
      ),
    ),
    foldingList(`${id}:plugins`, on, plugins, firstRows(plugins), pluginRow),
    skillList(view, id, loose, firstRows(loose)),
  );
}

/**
 * @param {View} view
 * @param {string} id
 * @param {Part[]} parts
 * @param {number} firstRows
 */
function partList(view, id, parts, firstRows) {
  const found = parts.filter((part) => isPartFound(view, part));
  return foldingList(id, tally(view, parts), found, firstRows, (part) => partRow(view, part));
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
  const pin = view.pins[pack.id];
  if (!pin) {
    return undefined;
  }
  // What a search finds may not work without its code, so that much stays.
  const all = view.isNarrowed
    ? codeFacts(view, pack, pin)
    : [...sourceFacts(view, pack, pin), ...codeFacts(view, pack, pin), ...upkeepFacts(view, pack, pin)];
  const entries = all
    .filter(([, value]) => value)
    .map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  return entries.length > 0 && element("dl", {}, ...entries);
}

/** @type {Facts} */
function sourceFacts({ harnessTitles, notes }, pack, { others }) {
  /** @param {string} commit */
  const short = (commit) => element("code", { title: commit }, commit.slice(0, 7));
  const follows = pack.ref === pack.commit ? "" : ` of ${pack.ref}`;
  const losses = Object.entries(pack.losses).map(([name, parts]) => `${harnessTitles[name]}: ${parts.join(", ")}`);
  return [
    [pack.link ? "Folder" : "Source", pack.url],
    ["Commit", pack.commit && element("span", {}, short(pack.commit), `${follows}, by ${CHOOSERS[pack.pinnedBy]}`)],
    ["Edits", notes[pack.id]?.edits.join("; ")],
    ["Licence", pack.cached && (pack.license ?? "None found")],
    [
      "Also trusted",
      !pack.link && others.length > 0 && element("span", {}, ...others.flatMap((it) => [short(it), " "])),
    ],
    ["Not applied", pack.notApplied.join(", ")],
    ["Left out in", losses.join("; ")],
  ];
}

/** @type {Facts} */
function codeFacts(view, pack, pin) {
  return [
    ["Its code", pack.code !== "none" && `${CODE[pack.code]}: ${pin.code.join(", ")}`],
    ["Allow it", pack.code === "withheld" && offer(view, pack, `pan allow ${pack.id}`)],
  ];
}

/** @type {Facts} */
function upkeepFacts(view, pack, { hasEarlier }) {
  const { id, cached, link } = pack;
  /** @param {string} words */
  const run = (words) => offer(view, pack, `pan ${words}`);
  return [
    ["Restore", !cached && run("doctor --fix")],
    ["Update", !link && run(`update ${id}`)],
    ["Go back", !link && hasEarlier && run(`rollback ${id}`)],
    ["Your edits", Boolean(view.notes[id]?.edits.length) && run(`edit ${id} --show`)],
    ["Browser", id === "gstack" && run("skills pack browser gstack")],
    ["Uploads", id === "sageox" && run("skills pack sageox upload on --project .")],
  ];
}

/**
 * A command, unless a notice on the card has it already.
 * @param {View} view
 * @param {Pack} pack
 * @param {string} line
 */
function offer(view, pack, line) {
  return !view.notes[pack.id]?.toDo.some((it) => it.command === line) && packCommand(view, pack, line);
}

/**
 * The verbs act on the project around the working directory, and on the pin that applies there.
 * @param {View} view
 * @param {Pack} pack
 * @param {string} line
 */
function packCommand({ cd, level, pins }, { id }, line) {
  return command(level.project || pins[id]?.variesByPlace ? cd + line : line);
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
    const id = `installed:${plugin.name}:${plugin.harness}`;
    const [name, marketplace] = plugin.name.split("@");
    const label = described(
      plugin.description,
      element("h3", {}, name),
      badge(`installed in ${view.harnessTitles[plugin.harness]}`, "The harness that has it"),
      plugin.hasHooks && badge("hooks", "Hiding it stops them, so an issue file cannot"),
      marketplace && quiet(`from ${marketplace}`),
    );
    const line = row(view, label, { installed: plugin.target }, plugin, `:${plugin.harness}`);
    const skills = skillList(view, id, plugin.skills, view.isNarrowed ? view.firstRows : 0, installedSkillRow);
    return element("li", { id, className: "plugin" }, line, skills);
  };
  const on = onOf(view.listing.installed, "plugin");
  const about = "You installed these in the harnesses themselves. A switch here changes none of their files.";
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
    const cd = origin === "team-file" ? view.cd : "";
    const line = element("div", { className: "row" }, label, command(`${cd}pan-launch --group ${name} claude`));
    return element("li", { className: "plugin" }, line);
  };
  const list = foldingList("groups", counted(groups.length, "group"), groups, view.firstRows, groupRow);
  const about = "A launch in a group gets exactly its packs. pan group save NAME makes one of what is on.";
  return plainCard("groups", "Groups", about, list);
}
