// For each harness, a bar of the tokens that every conversation starts with.

/** @import { Cost } from "./api.js" */
import { counted, element, figure, notice, quiet } from "./dom.js";

/** As many as style.css has. */
const COLOURS = 6;
/** The legend names the largest shares, and the bar's own labels the rest. */
const NAMED_SHARES = 6;

/** @param {Cost[]} costs */
export function costsCard(costs) {
  // A pack has one colour in all bars.
  const names = [...new Set(costs.flatMap(({ shares }) => shares.map(({ name }) => name)))];
  const title = element("h2", {}, "Tokens in every conversation");
  const bars = costs.map((cost) => bar(cost, names));
  const isAny = costs.some(({ tokens }) => tokens > 0);
  return isAny && element("section", { id: "costs", className: "card stack", ariaLabel: "Tokens" }, title, ...bars);
}

/**
 * @param {Cost} cost
 * @param {string[]} names
 */
function bar({ harness, title, tokens, shares, room, wanted, overflow }, names) {
  // Context and agents take none of the room that skills have, so they shift its end.
  const limit = room === null ? null : tokens + Math.max(0, room - (wanted ?? 0));
  const lost = shares.reduce((sum, share) => sum + share.wanted - share.tokens, 0);
  const scale = Math.max(tokens + lost, limit ?? 0, 1);
  /** @param {number} count */
  const percent = (count) => `${(100 * count) / scale}%`;
  /** @param {string} name */
  const colour = (name) => `colour-${names.indexOf(name) % COLOURS}`;
  // Each is as wide as what it wants, and the part past the limit is hatched.
  const segments = shares.map(({ name, wanted }) =>
    element("span", {
      className: colour(name),
      style: `width: ${percent(wanted)}`,
      title: `${name}: ${figure(wanted)}`,
    }),
  );
  const legend = shares
    .slice(0, NAMED_SHARES)
    .map(({ name, wanted }) =>
      element("li", {}, element("i", { className: colour(name) }), `${name} ${figure(wanted)}`),
    );
  const more = shares.length > NAMED_SHARES && element("li", {}, `and ${shares.length - NAMED_SHARES} more`);
  return element(
    "div",
    { id: `cost:${harness}`, className: "cost" },
    element(
      "p",
      {},
      element("strong", {}, title),
      ` about ${counted(tokens, "token")} `,
      limit !== null && quiet(`(descriptions are dropped past ${figure(limit)})`),
    ),
    element(
      "div",
      { className: "meter", ariaHidden: "true" },
      ...segments,
      lost > 0 &&
        element("span", {
          className: "lost",
          style: `left: ${percent(tokens)}; width: ${percent(lost)}`,
          title: "Dropped",
        }),
      limit !== null && element("div", { className: "limit", style: `left: ${percent(limit)}` }),
    ),
    element("ul", { className: "legend quiet" }, ...legend, more),
    overflow && notice("warning", `${overflow.message}; ${overflow.fix}.`),
  );
}
