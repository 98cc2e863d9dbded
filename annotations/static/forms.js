// A double click sends a form once. Twice would spend a sign-in link and lose its answer, or make two studies.
const PAUSE_MS = 5000;
let sent = new WeakMap();

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const isRepeat = event.timeStamp - sent.get(form) < PAUSE_MS;
  if (isRepeat || (form.dataset.confirm && !confirm(form.dataset.confirm))) event.preventDefault();
  else sent.set(form, event.timeStamp);
});
addEventListener("pageshow", () => (sent = new WeakMap()));
