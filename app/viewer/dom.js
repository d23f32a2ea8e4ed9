// Building elements. A string is always set as text, never read as HTML.

/**
 * A new element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, properties);
  node.append(...children);
  return node;
}

/**
 * Sets an element's text, and spares the browser a layout if it is the same.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Calls `end` once, when the pointer that is down comes up anywhere in the window.
 * @param {(event: PointerEvent) => void} end
 */
export function onRelease(end) {
  const listening = new AbortController();
  /** @param {PointerEvent} event */
  const once = (event) => {
    listening.abort();
    end(event);
  };
  const options = { capture: true, signal: listening.signal };
  addEventListener("pointerup", once, options);
  addEventListener("pointercancel", once, options);
}
