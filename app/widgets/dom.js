// What every component needs in order to build its part of the page.

/** A new element. Children that are strings stay text. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Sets an element's text, and spares the browser a layout if it is the same. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** The function that Streamlit calls, for a class with `update` and `remove`. */
export function component(View) {
  const views = new WeakMap();
  return (given) => {
    const parent = given.parentElement;
    if (!views.has(parent)) views.set(parent, new View(parent));
    const view = views.get(parent);
    view.update({ ...given, data: given.data[0] });
    return () => {
      view.remove();
      views.delete(parent);
    };
  };
}
