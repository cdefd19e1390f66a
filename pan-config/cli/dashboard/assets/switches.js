// What the Skills page asks of the server: the list, a skill's text, and storing a value.

/** @import { Level, State, Subject } from "./api.js" */
import { call } from "./api.js";
import { isUnfinished, keyOf, narrowest, reach } from "./place.js";
import { changed, load, messageOf, state, toast } from "./state.js";

export async function loadSkills() {
  const level = state.place;
  if (isUnfinished(level)) {
    return;
  }
  const found = await loadList();
  if (found && level === state.place) {
    await loadStatus();
  }
}

/** The texts come with the list, so both are of one commit. */
function loadList() {
  const { place, reading } = state;
  return load("skills", keyOf(place), { level: place, harness: place.harness, reading: [...reading] });
}

/** It takes longer than the list, so it waits until no switch does. */
async function loadStatus() {
  if (state.pending.size === 0 && !isUnfinished(state.place)) {
    await load("status", keyOf(state.place), { level: state.place });
  }
}

/** @param {Subject} subject */
export function nameOf(subject) {
  return Object.entries(subject).flat().join(":");
}

/**
 * @param {Subject} subject
 * @param {State} value
 * @param {string} title What the confirmation calls the subject.
 */
export async function store(subject, value, title) {
  const { place: level, pending } = state;
  const [name, wish] = [nameOf(subject), { state: value }];
  pending.set(name, wish);
  state.touched.add(name);
  changed();
  try {
    const stored = await call("set", { level, subject, state: value, harness: level.harness });
    state.refusal = "";
    toast(confirmation(stored, subject, value, title, level.harness));
  } catch (error) {
    changed({ refusal: messageOf(error) });
  }
  // After a refusal too, so that the control goes back to what is stored.
  await loadSkills();
  if (pending.get(name) === wish) {
    pending.delete(name);
  }
  changed();
  await loadStatus();
}

/**
 * @param {{ level: Level, file: string }} stored
 * @param {Subject} subject
 * @param {State} value
 * @param {string} name
 * @param {string | null} [harness]
 */
function confirmation({ level, file }, subject, value, name, harness) {
  const isDefault = "pack" in subject ? value === "off" : "skill" in subject && value === "on" && !name.includes("/");
  if (narrowest(level) === "global" && isDefault && !harness) {
    return `${name} is ${value} by default, so no global value is stored.`;
  }
  const where = narrowest(level) === "issue" ? `, in ${file}` : "";
  const how = state.frame?.bypasses.length === 0 ? "from the next launch" : "only to launches through pan-launch";
  return `${name}: ${value} ${reach(level)}${onlyIn(harness)}${where}. It applies ${how}.`;
}

/**
 * Goes after the level, where one harness is chosen.
 * @param {string | null} [harness]
 */
export function onlyIn(harness) {
  return harness ? `, in ${state.answers.skills?.value?.harnessTitles[harness] ?? harness}` : "";
}

/** @param {string} name */
export async function toggleText(name) {
  if (state.reading.delete(name)) {
    changed();
    return;
  }
  state.reading.add(name);
  await loadList();
}
