// Names of C++ and Rust are long, and start with what tells them apart least. Where one does not fit, the
// function's own name is what stays.

import { element } from "./dom.js";

const longestParsed = 5000;
const operators = /\boperator(\(\)|\[\]|[-+*/%&|^~!=<>,]+| \w+)/g;

/** The name with a bar for each character in brackets, and letters for operators, so that positions hold. */
function outermost(name) {
  let depth = 0;
  return name
    .replace(operators, (text) => "o".repeat(text.length))
    .replace(/->|[^]/g, (text) => {
      if ("<({[".includes(text)) depth++;
      else if (">)}]".includes(text) && depth > 0) depth--;
      else if (depth === 0) return text;
      return "|".repeat(text.length);
    });
}

/**
 * The name is `before`, `scope`, `own` and `after`. `own` is the function's name. `owner` is its class or
 * namespace, or "", and `scope` is that with its template arguments and colons.
 */
function splitName(name) {
  const whole = { before: "", scope: "", own: name, after: "", owner: "" };
  if (name.length > longestParsed || !/::|[\w>]\(.*\)/.test(name)) return whole;
  const outline = outermost(name);
  // A lambda goes by the function that it is in.
  const end = name.search(/\}::operator\(\)[^}]*$/);
  const words = [...outline.slice(0, end < 0 ? undefined : end).matchAll(/[^ |:]+/g)]
    .filter(([word]) => !/^(const|volatile|&+)$/.test(word))
    .map((match) => ({ from: match.index, to: match.index + match[0].length }));
  const [own, owner] = words.reverse();
  if (!own) return whole;
  const isMember = owner && /^\|*::$/.test(outline.slice(owner.to, own.from));
  return {
    before: name.slice(0, (isMember ? owner : own).from),
    scope: isMember ? name.slice(owner.from, own.from) : "",
    own: name.slice(own.from, own.to),
    after: name.slice(own.to),
    owner: isMember ? name.slice(owner.from, owner.to) : "",
  };
}

/** Ever shorter ways to write the name. */
export function abbreviations(name) {
  const { own, after, owner } = splitName(name);
  const brief = /::\{+(lambda|closure)/.test(after) ? `${own}::λ` : own;
  return owner ? [name, `${owner}::${brief}`, brief] : [name, brief];
}

/** The name on one line, after `mark`. The style cuts its two ends first, and then its class. */
export function nameLine(name, mark = null) {
  const { before, scope, own, after } = splitName(name);
  const parts = Object.entries({ before, scope, own, after }).filter(([, text]) => text !== "");
  return element("span", { className: "parts", title: name },
    mark, ...parts.map(([className, text]) => element("span", { className }, text)));
}
