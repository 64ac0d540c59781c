// Single-key shortcuts, which stay out of the way of typing and of the focused control.

export function shortcuts(actions) {
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const action = actions[key.length === 1 ? key.toLowerCase() : key];
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    const typing = target.closest("input:not([type=range], [type=checkbox]), textarea, select, dialog");
    const pressing = key === " " && target.closest("button, summary, [type=checkbox]");
    if (!action || event.defaultPrevented || modified || typing || pressing) return;
    event.preventDefault();
    action();
  });
}
