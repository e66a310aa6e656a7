// Usage: node lint-css.js FILE...
// Checks style sheets against the grammar of CSS, and that each variable they use is defined.
const { readFileSync } = require("fs");
const css = require("css-tree");

// The page's scripts set these on single elements.
const setByScripts = ["--fill", "--heat"];

for (const file of process.argv.slice(2)) {
  const complain = (line, text) => {
    console.error(`${file}:${line}: ${text}`);
    process.exitCode = 1;
  };
  const onParseError = (error) => complain(error.line, error.message);
  const sheet = css.parse(readFileSync(file, "utf8"), { positions: true, onParseError });
  const declarations = css.findAll(sheet, ({ type }) => type === "Declaration");
  const defined = new Set([...setByScripts, ...declarations.map(({ property }) => property)]);

  for (const { property, value, loc } of declarations) {
    const text = css.generate(value);
    const used = [...text.matchAll(/var\((--[\w-]+)/g)].map((match) => match[1]);
    for (const name of used) if (!defined.has(name)) complain(loc.start.line, `${name} is not defined`);
    if (property.startsWith("--")) continue;
    // css-tree cannot match a value that has yet to be computed.
    const isComputed = /\b(var|min|max|clamp)\(/.test(text);
    const error = isComputed ? css.lexer.checkPropertyName(property) : css.lexer.matchProperty(property, value).error;
    if (error) complain(loc.start.line, `${property}: ${error.message}`);
  }
}
