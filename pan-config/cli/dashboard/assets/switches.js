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
  return load("skills", keyOf(state.place), { level: state.place, reading: [...state.reading] });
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
    const stored = await call("set", { level, subject, state: value });
    state.refusal = "";
    toast(confirmation(stored, subject, value, title));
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
 */
function confirmation({ level, file }, subject, value, name) {
  const isDefault = "pack" in subject ? value === "off" : "skill" in subject && value === "on" && !name.includes("/");
  if (narrowest(level) === "global" && isDefault) {
    return `${name} is ${value} by default, so no global value is stored.`;
  }
  const where = narrowest(level) === "issue" ? `, in ${file}` : "";
  const how = state.frame?.bypasses.length === 0 ? "from the next launch" : "only to launches through pan-launch";
  return `${name}: ${value} ${reach(level)}${where}. It applies ${how}.`;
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
