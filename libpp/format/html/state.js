// What the reader has chosen. It lives in the URL's fragment, so a link, a reload and Back restore it.

export class ViewState {
  #defaults;
  #onChange;

  /** `defaults` names the settings: strings and integers. `onChange(values)` redraws the page. */
  constructor(defaults, onChange) {
    this.#defaults = defaults;
    this.#onChange = onChange;
    this.values = this.#read();
    addEventListener("hashchange", () => {
      this.values = this.#read();
      this.#onChange(this.values);
    });
  }

  /** A step that Back undoes. */
  go(changes) {
    if (this.#apply(changes)) history.pushState(null, "", this.#url());
  }

  /** A change too small for the history, such as a typed letter. */
  adjust(changes) {
    if (this.#apply(changes)) history.replaceState(null, "", this.#url());
  }

  #apply(changes) {
    if (Object.entries(changes).every(([name, value]) => this.values[name] === value)) return false;
    this.values = { ...this.values, ...changes };
    this.#onChange(this.values);
    return true;
  }

  #url() {
    const changed = Object.entries(this.values).filter(([name, value]) => value !== this.#defaults[name]);
    return `#${new URLSearchParams(changed)}`;
  }

  #read() {
    const given = new URLSearchParams(location.hash.slice(1));
    const values = { ...this.#defaults };
    for (const [name, fallback] of Object.entries(this.#defaults)) {
      const text = given.get(name);
      if (text !== null && typeof fallback === "string") values[name] = text;
      else if (/^\d+$/.test(text)) values[name] = Number(text);
    }
    return values;
  }
}
