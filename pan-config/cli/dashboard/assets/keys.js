// Reading a shortcut from a key, on any keyboard.

/**
 * The small letter that is pressed with Ctrl or Cmd, if one is.
 * @param {KeyboardEvent} event
 */
export function shortcutOf({ key, code, ctrlKey, metaKey, altKey }) {
  if (!(ctrlKey || metaKey) || altKey) {
    return undefined;
  }
  // In another alphabet, the key counts by its place, as it does for the browser's own shortcuts.
  const isForeign = /^(?!\p{Script=Latin})\p{Letter}$/u.test(key);
  return (isForeign ? code.replace("Key", "") : key).toLowerCase();
}
