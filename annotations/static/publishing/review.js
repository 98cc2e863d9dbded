// The review page's keys. Each presses a button of the row in focus, so the page works the same with a mouse.
const MOVES = { j: 1, k: -1 };
const rows = () => [...document.querySelectorAll(".proposal")];
let current = null; // a row's id, since a decision replaces the row itself

function move(from, step) {
  const all = rows();
  const next = from ? all[all.indexOf(from) + step] : all[0];
  (next ?? (step > 0 ? document.querySelector("a[rel=next]") : null))?.focus();
}

function edit(row) {
  row.querySelector(".editor").hidden = false;
  row.querySelector(".editor [name=text]").focus();
}

document.addEventListener("focusin", ({ target }) => {
  current = target.closest(".proposal")?.id ?? null;
});

document.addEventListener("click", ({ target }) => {
  if (target.dataset.key === "e") edit(target.closest(".proposal"));
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const row = current && document.getElementById(current);
  const key = event.key.toLowerCase();
  if (key === "escape" && event.target.closest(".editor")) {
    row.querySelector(".editor").hidden = true;
    row.focus();
  }
  if (event.target.matches("input, textarea, select")) return;
  if (key in MOVES) {
    move(row ?? (key === "k" ? rows().at(-1) : null), row || key === "j" ? MOVES[key] : 0);
  } else if (row && /^[areu]$/.test(key) && !event.repeat) {
    event.preventDefault();
    row.querySelector(`[data-key=${key}]`)?.click();
    if (key === "a" || key === "r") move(row, 1);
  }
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (!target.matches(".proposal")) return;
  document.getElementById("unsent").hidden = true;
  document.body.dispatchEvent(new Event("decided"));
  if (target.querySelector("[role=alert]")) edit(target);
  else if (target.id === current) target.focus();
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, ({ target }) => {
    if (target.closest(".proposal")) document.getElementById("unsent").hidden = false;
  });
}
