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

/** Gives an element a text, and hides it if that is empty. */
export function showText(id, text) {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

/** A square in the colour of a class. */
export function dot(className) {
  return element("span", { className: `dot ${className}` });
}

/** A share as text, over a bar that is `fill` (0 to 1) long. */
export function shareBar(text, fill) {
  const bar = element("span", { className: "bar" }, text);
  bar.style.setProperty("--fill", `${Math.min(100, 100 * fill)}%`);
  return bar;
}

/** `compute`, run again only when its arguments change. */
export function remembered(compute) {
  let last = null;
  return (...given) => {
    if (!last || given.some((value, at) => value !== last.given[at])) last = { given, result: compute(...given) };
    return last.result;
  };
}
