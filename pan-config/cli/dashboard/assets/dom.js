// Building the page, and reporting to its reader. A string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child */

const TOAST_MILLISECONDS = 5000;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  return fill(Object.assign(document.createElement(tag), properties), children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
  return parent;
}

/**
 * An element of index.html.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 */
export function find(tag, id) {
  return /** @type {HTMLElementTagNameMap[Tag]} */ (document.querySelector(`${tag}#${id}`));
}

/**
 * @param {"info" | "warning" | "error"} kind
 * @param {Child[]} children
 */
export function notice(kind, ...children) {
  return element("p", { className: `notice ${kind}` }, ...children);
}

/**
 * A command for the terminal, with a button that copies it.
 * @param {string} line
 */
export function command(line) {
  const onclick = action(async () => {
    await navigator.clipboard.writeText(line);
    toast("Copied. Run it in a terminal.");
  });
  const copy = element("button", { ariaLabel: `Copy ${line}`, onclick }, "Copy");
  return element("span", { className: "command" }, element("code", {}, line), copy);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  const box = find("p", "toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), TOAST_MILLISECONDS);
}

/**
 * Makes a handler whose failure shows at the top of the page, until the next one succeeds.
 * @param {() => Promise<void>} work
 */
export function action(work) {
  return async () => {
    const banner = find("div", "error");
    try {
      await work();
      banner.hidden = true;
    } catch (error) {
      find("p", "error-text").textContent = error instanceof Error ? error.message : String(error);
      banner.hidden = false;
    }
  };
}
