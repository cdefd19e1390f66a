// Describing the page, and bringing the DOM into line with that. A string only ever becomes a text node.

/**
 * @typedef {{ tag: string, properties: Record<string, unknown>, children: (Shape | string)[] }} Shape
 * @typedef {Shape | string | false | null | undefined} Child
 */

/** The user changes these too, so they are held against the DOM and not against the last drawing. */
const LIVE_PROPERTIES = new Set(["value", "checked"]);

const UNFOLDED_NOTICES = 3;

/** @type {WeakMap<Node, Shape>} */
const drawn = new WeakMap();

/**
 * An element with an `id` stays the same element for as long as it is drawn in the same parent.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style" | "list">> & { style?: string, list?: string }} properties
 * @param {Child[]} children
 * @returns {Shape}
 */
export function element(tag, properties, ...children) {
  return { tag, properties, children: present(children) };
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Shape | string)[]} */ (children.filter(Boolean));
}

/**
 * Changes only what differs, so the focus, a scroll position and a click in progress all survive.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const spare = Map.groupBy(parent.childNodes, (node) => kindOf(drawn.get(node) ?? ""));
  const pairs = present(children).map((child) => ({ child, node: spare.get(kindOf(child))?.shift() ?? create(child) }));
  spare.forEach((nodes) => nodes.forEach((node) => node.remove()));
  let next = parent.firstChild;
  for (const { child, node } of pairs) {
    if (node === next) {
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
    if (typeof child !== "string") {
      update(/** @type {Element} */ (node), child);
    } else if (node.nodeValue !== child) {
      node.nodeValue = child;
    }
  }
}

/**
 * Nodes of one kind have the same properties, so none is left over when one stands in for another.
 * @param {Shape | string} child
 */
function kindOf(child) {
  return typeof child === "string" ? "" : `${child.tag} ${child.properties.id} ${Object.keys(child.properties)}`;
}

/** @param {Shape | string} child */
function create(child) {
  return typeof child === "string" ? new Text() : document.createElement(child.tag);
}

/**
 * @param {Element} node
 * @param {Shape} shape
 */
function update(node, shape) {
  // A menu needs its options before it can take a value.
  patch(node, shape.children);
  const before = drawn.get(node)?.properties;
  for (const [name, value] of Object.entries(shape.properties)) {
    if (before && value === (LIVE_PROPERTIES.has(name) ? Reflect.get(node, name) : before[name])) {
      continue;
    }
    // `list` can only be set as an attribute.
    if (!Reflect.set(node, name, value)) {
      node.setAttribute(name, String(value));
    }
  }
  drawn.set(node, shape);
}

/**
 * @param {"info" | "warning" | "error"} kind
 * @param {Child[]} children
 */
export function notice(kind, ...children) {
  return element("p", { className: `notice ${kind}` }, ...children);
}

/**
 * The first few, and a fold with the rest, so that no number of them buries the page.
 * @param {Child[]} notices The most urgent first.
 */
export function folded(notices) {
  const all = present(notices);
  const rest = all.slice(UNFOLDED_NOTICES);
  // A fold takes as much room as one notice.
  if (rest.length < 2) {
    return all;
  }
  const summary = element("summary", {}, counted(rest.length, "more notice"));
  const fold = element("details", { className: "folded" }, summary, element("div", { className: "stack" }, ...rest));
  return [...all.slice(0, UNFOLDED_NOTICES), fold];
}

/** @param {Child[]} children */
export function quiet(...children) {
  return element("span", { className: "quiet" }, ...children);
}

/** @param {number} count */
export function figure(count) {
  return count.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}
