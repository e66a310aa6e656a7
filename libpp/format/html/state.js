// What the reader has chosen. It lives in the URL's fragment, so a link, a reload and Back restore it.

export class ViewState {
  #defaults;
  #onChange;
  #scrolled;
  #scrolls = new Map(); // by fragment: how far each of #scrolled was, when the reader left it
  #fragment; // of the history's present entry
  #series = "";

  /**
   * `defaults` names the settings: strings and integers. `onChange(values)` redraws the page. Back and Forward
   * also restore how far the elements in `scrolled` were.
   */
  constructor(defaults, onChange, scrolled) {
    this.#defaults = defaults;
    this.#onChange = onChange;
    this.#scrolled = scrolled;
    this.#read();
    addEventListener("hashchange", () => {
      this.#noteScrolls();
      this.#read();
      this.#onChange(this.values);
      this.#scrolls.get(this.#fragment)?.forEach((top, at) => (scrolled[at].scrollTop = top));
    });
  }

  /** A step that Back undoes. Steps of one `series` in a row, such as the letters of a word, are one. */
  go(changes, series = "") {
    this.#noteScrolls();
    this.preview(changes);
    const fragment = this.#toFragment();
    if (fragment === this.#fragment) return;
    if (series && series === this.#series) history.replaceState(null, "", fragment);
    else history.pushState(null, "", fragment);
    this.#fragment = fragment;
    this.#series = series;
  }

  /** Shows a change that is not yet made, as during a drag. */
  preview(changes) {
    if (Object.entries(changes).every(([name, value]) => this.values[name] === value)) return;
    this.values = { ...this.values, ...changes };
    this.#onChange(this.values);
  }

  #noteScrolls() {
    this.#scrolls.set(this.#toFragment(), this.#scrolled.map((box) => box.scrollTop));
  }

  #toFragment() {
    const changed = Object.entries(this.values).filter(([name, value]) => value !== this.#defaults[name]);
    return `#${new URLSearchParams(changed)}`;
  }

  #read() {
    const given = new URLSearchParams(location.hash.slice(1));
    this.values = { ...this.#defaults };
    for (const [name, fallback] of Object.entries(this.#defaults)) {
      const text = given.get(name);
      if (text !== null && typeof fallback === "string") this.values[name] = text;
      else if (/^\d+$/.test(text)) this.values[name] = Number(text);
    }
    this.#fragment = this.#toFragment();
    this.#series = "";
  }
}
