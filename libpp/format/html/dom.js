// What every part of the page shares. Text from a profile reaches the page only as text nodes.

/** A new element. `properties` with a dash, and `role`, are attributes. Strings among `children` are text. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children.filter((child) => child !== null));
  return made;
}

export function byId(id) {
  return document.getElementById(id);
}

/** What the program wrote into the page. */
export function pageData() {
  return JSON.parse(byId("data").textContent);
}

export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** A share as text, over a bar that is `fill` (0 to 1) long. */
export function shareBar(text, fill) {
  const bar = element("span", { className: "bar" }, text);
  bar.style.setProperty("--fill", `${Math.min(100, 100 * fill)}%`);
  return bar;
}

/**
 * Which of `texts` hold `query`, whatever the case. Names are full of brackets and stars, so the query is
 * a regular expression only if no text holds it as it stands. Null for an empty query.
 */
export function findMatches(texts, query) {
  if (query === "") return null;
  const lower = query.toLowerCase();
  const literal = texts.map((text) => text.toLowerCase().includes(lower));
  if (literal.includes(true)) return literal;
  try {
    const pattern = new RegExp(query, "i");
    return texts.map((text) => pattern.test(text));
  } catch {
    return literal;
  }
}

/** `compute`, run again only when its arguments change. */
export function remembered(compute) {
  let last = null;
  return (...given) => {
    if (!last || given.some((value, at) => value !== last.given[at])) last = { given, result: compute(...given) };
    return last.result;
  };
}

/** Fills in the facts and the warnings, which every page has. */
export function showFacts(data) {
  byId("facts").append(...data.facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  byId("warnings").hidden = data.warnings.length === 0;
  byId("warnings").open = data.warnings.length <= 2;
  byId("warnings").append(
    element("summary", {}, data.warnings.length === 1 ? "1 warning" : `${data.warnings.length} warnings`),
    ...data.warnings.map((text) => element("p", {}, text.replace(/^warning: /, ""))));
}
