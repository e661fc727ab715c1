{
  // Nobody has read a page that has been up for less. A press in that time was meant for the page before.
  const GLANCE_MS = 400;
  const RETRY_MS = 10_000;
  const page = document.getElementById("review");
  const comment = document.getElementById("comment");
  let readyAt = Infinity;
  let sent = false;
  let timer;

  const waitFor = (milliseconds) => {
    readyAt = performance.now() + milliseconds;
    delete page.dataset.ready;
    clearTimeout(timer);
    timer = setTimeout(() => {
      sent = false;
      page.ariaBusy = null;
      page.dataset.ready = "";
    }, milliseconds);
  };

  // A press that comes too early starts the wait again, so that drumming on a key never gets through.
  const accepts = (event) => {
    if (sent) return false;
    if (event.timeStamp >= readyAt) return true;
    if (readyAt < Infinity) waitFor(GLANCE_MS);
    return false;
  };

  // A frame is drawn only in a tab that is in view.
  requestAnimationFrame(() => waitFor(GLANCE_MS));

  addEventListener("submit", (event) => {
    if (!event.target.matches("[data-reviews]")) return;
    if (!accepts(event)) return event.preventDefault();
    sent = true;
    page.ariaBusy = "true";
    waitFor(RETRY_MS);
  });

  addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape" && event.target === comment) return comment.blur();
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (modified || event.repeat || event.target.matches("textarea, input, select")) return;
    const target = page.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
    if (!target) return;
    event.preventDefault();
    if (target === comment) {
      comment.focus();
      comment.setSelectionRange(comment.value.length, comment.value.length);
    } else if (accepts(event)) {
      target.click();
    }
  });
}
