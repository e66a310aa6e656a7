// The keyboard. `actions` has a function for each name of a key, which gets the event.

function onKeys(actions) {
  return (event) => {
    const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey && !event.isComposing;
    if (!isPlain || event.defaultPrevented || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key](event);
  };
}

/** While the focus is in `target`. */
export function bindKeys(target, actions) {
  target.addEventListener("keydown", onKeys(actions));
}

/** Anywhere but in a field, unless what has the focus uses the key. */
export function bindShortcuts(actions) {
  const act = onKeys(actions);
  addEventListener("keydown", (event) => event.target.matches("input, select") || act(event));
}
