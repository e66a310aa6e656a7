// What every page says besides its figures: the filters in force, doubts, warnings and facts.

import { byId, element, showText } from "./dom.js";
import { countOf } from "./numbers.js";

const openWarnings = 2; // more are folded away

function doubtBox([finding, remedies]) {
  return element("details", { className: "warnings doubt" },
    element("summary", {}, finding[0].toUpperCase() + finding.slice(1)),
    element("p", {}, remedies));
}

export function showNotices({ selection, doubts, warnings, facts }) {
  showText("selection", selection);
  byId("warnings").before(...doubts.map(doubtBox));
  byId("warnings").hidden = warnings.length === 0;
  byId("warnings").open = warnings.length <= openWarnings;
  byId("warnings").append(
    element("summary", {}, countOf(warnings.length, "warning")),
    ...warnings.map((text) => element("p", {}, text.replace(/^warning: /, ""))));
  byId("facts").append(...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}
