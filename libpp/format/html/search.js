// Which frames a typed text means, whatever its case. Names are full of brackets and stars, so it is a regular
// expression only if no name or image holds it as it stands.

import { remembered } from "./dom.js";

function patternTest(query) {
  try {
    const pattern = new RegExp(query, "i");
    return (text) => pattern.test(text);
  } catch {
    return () => false;
  }
}

/** Each result has a flag for each frame, or is null for an empty query. */
export class FrameSearch {
  #names;
  #images;
  #isNamed;

  /** Each is by frame. Code without a name is also found as what the text report calls it. */
  constructor(names, images, isNamed) {
    this.#names = names;
    this.#images = images;
    this.#isNamed = isNamed;
  }

  /** Images count only if no name matches: a program's name would light up all its code. */
  inGraph = remembered((query) => query ? this.#find(query).find((flags) => flags.includes(true)) ?? [] : null);

  inTable = remembered((query) => {
    if (!query) return null;
    const [byName, byImage] = this.#find(query);
    return byName.map((isFound, frame) => isFound || byImage[frame]);
  });

  #find = remembered((query) => {
    const flagsFor = (test) => {
      const meansUnnamed = test("(no symbols)");
      return [this.#names.map((name, frame) => test(name) || (meansUnnamed && !this.#isNamed[frame])), this.#images.map(test)];
    };
    const lower = query.toLowerCase();
    const literal = flagsFor((text) => text.toLowerCase().includes(lower));
    return literal.some((flags) => flags.includes(true)) ? literal : flagsFor(patternTest(query));
  });
}
