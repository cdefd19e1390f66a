// A text area with line numbers. It lies over an unseen copy of its lines, which wrap alike and carry the marks.

/** @import { Fault } from "./api.js" */
import { element, fill, find } from "./dom.js";

export const textArea = find("textarea", "text");
const copy = find("div", "lines");

/** @param {string} text */
export function setText(text) {
  // Setting even the same text would move the caret and end the undo history.
  if (textArea.value !== text) {
    textArea.value = text;
  }
  copyLines();
}

function copyLines() {
  const lines = textArea.value.split("\n");
  const rows = [...copy.children];
  rows.slice(lines.length).forEach((row) => row.remove());
  lines.forEach((line, index) => {
    const row = rows[index] ?? copy.appendChild(element("div", {}));
    if (row.textContent !== line) {
      row.textContent = line;
    }
  });
}

/** @param {Fault[]} faults */
export function showFaults(faults) {
  copy.querySelectorAll("[class]").forEach((row) => row.removeAttribute("class"));
  const entries = faults.map(({ line, error, message }) => {
    const className = error ? "error" : "warning";
    copy.children[line - 1]?.classList.add(className);
    const label = element("strong", {}, `Line ${line}, ${className}: `);
    return element("button", { className, onclick: () => selectLine(line) }, label, message);
  });
  fill(find("div", "faults"), entries);
}

/** @param {number} number */
function selectLine(number) {
  const lines = textArea.value.split("\n").slice(0, number);
  const end = lines.join("\n").length;
  textArea.focus({ preventScroll: true });
  textArea.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
  copy.children[number - 1]?.scrollIntoView({ block: "nearest" });
}

textArea.addEventListener("input", copyLines);
