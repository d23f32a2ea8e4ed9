// What a browser tab does on every page. controls.py mounts it.

/**
 * Drops the second click of a double click. By then another button may lie under the pointer.
 * @param {MouseEvent} event
 */
function dropRepeat(event) {
  const isButton = event.target instanceof Element && event.target.closest(".stButton, .stFormSubmitButton");
  if (isButton && event.detail > 1) event.stopPropagation();
}

/** @param {{ parentElement: HTMLElement, setTriggerValue: (name: string, value: unknown) => void }} run */
export default function watch({ parentElement, setTriggerValue }) {
  parentElement.replaceChildren(Object.assign(document.createElement("span"), { className: "bzsl-tab" }));
  const app = parentElement.closest(".stApp");
  const state = "data-test-connection-state";
  // A restarted server knows none of the page's widgets until it has drawn them once.
  const observer = new MutationObserver(() => {
    if (app?.getAttribute(state) === "CONNECTED") setTriggerValue("reconnected", Date.now());
  });
  if (app) observer.observe(app, { attributeFilter: [state] });
  document.addEventListener("click", dropRepeat, true);
  return () => {
    observer.disconnect();
    document.removeEventListener("click", dropRepeat, true);
  };
}
