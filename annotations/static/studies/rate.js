// The voting page. A key press touches only memory and localStorage; the network follows behind.
import { Deck } from "./deck.js";
import { Outbox } from "./outbox.js";
import { drawTitles } from "./titles.js";

const POLL_MS = 5000;
const RENEW_MS = 120000; // well inside the server's lease
const DAY_MS = 86400000;
const DECODED_AHEAD = 3;

const $ = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const { study, rater, cut, refill } = $("desk").dataset;

const deck = new Deck(`${rater}:${study}`);
const pictures = new Map();
const durations = [];
let shown = null; // the card on screen
let shownAt = 0;
let needsHand = true;
let isBriefed = false;
let dealtAt = 0;
let touchedAt = 0;

const outbox = new Outbox({
  rater: Number(rater),
  study,
  wantsHand: () => needsHand,
  onHand(hand) {
    deck.replace(hand);
    // Votes cast while this hand travelled may have used it up already.
    needsHand = hand.cards.length > deck.cards.length && deck.cards.length <= refill;
    dealtAt = Date.now();
    if (!isBriefed && deck.current && !deck.done && !deck.history.length) $("help").showModal();
    isBriefed ||= Boolean(deck.current);
    render();
  },
  onChange: renderStatus,
  onOtherTab(ballot) {
    deck.note(ballot);
    needsHand ||= deck.cards.length <= refill;
    render();
  },
});

function fetchHand() {
  needsHand = true;
  outbox.send();
}

function prefetch() {
  const wanted = new Set([...deck.history.slice(-DECODED_AHEAD), ...deck.cards].map((card) => card.picture));
  for (const url of pictures.keys()) if (!wanted.has(url)) pictures.delete(url);
  deck.cards.forEach((card, at) => {
    const image = card.picture && pictureOf(card);
    if (image && at <= DECODED_AHEAD) image.decode().catch(() => {});
  });
}

function pictureOf({ picture: url }) {
  if (!pictures.has(url)) {
    const image = Object.assign(new Image(), { src: url, alt: "The product" });
    image.onerror = () => {
      pictures.delete(url);
      if (image.isConnected) showPicture(null);
    };
    pictures.set(url, image);
  }
  return pictures.get(url);
}

function showPicture(image) {
  $("picture").replaceChildren(image ?? "");
  $("picture").hidden = !image;
  $("no-picture").hidden = Boolean(image);
}

function showCard(card) {
  card.seen = true;
  drawTitles(["left", "right"].map((side) => ({ element: $(side), title: card[side] })), Number(cut));
  if (card.labels) [$("left-label").textContent, $("right-label").textContent] = card.labels;
  showPicture(card.picture && pictureOf(card));
  for (const element of all("[data-shows]")) element.textContent = card[element.dataset.shows];
  $("practice").hidden = !card.practice;
  $("has-details").hidden = !card.description && !Object.keys(card.attributes).length;
  for (const button of all("[data-tag]")) button.ariaPressed = Boolean(card.fields?.tags?.includes(button.dataset.tag));
  $("comment").value = card.fields?.comment ?? "";
  $("suggestion").value = card.fields?.suggestion ?? "";
  markNote();
  shownAt = performance.now();
}

function markNote() {
  $("has-note").classList.toggle("filled", Boolean($("comment").value || $("suggestion").value));
}

function render() {
  if ($("feedback").open) return; // the practice pair stays in view behind its feedback
  const card = deck.current;
  if (card && card !== shown) showCard(card);
  shown = card;
  $("table").hidden = !card;
  $("rest").hidden = Boolean(card);
  const state = deck.state === "open" ? "loading" : deck.state;
  for (const line of all("[data-state]")) line.hidden = !line.dataset.state.includes(state);
  for (const button of all("[data-action=undo]")) button.disabled = !canUndo();
  renderStatus();
  setTimeout(prefetch);
}

function renderStatus() {
  const unsent = outbox.pending().length;
  const remaining = Math.max(deck.remaining, 0);
  const pace = durations.length >= 3 ? durations.toSorted((a, b) => a - b)[durations.length >> 1] : 6000;
  const timeLeft = remaining ? ` · ${Math.ceil((remaining * pace) / 60000)} min left` : "";
  $("count").textContent = `${deck.done} of ${deck.done + remaining}${timeLeft}`;
  $("progress").value = deck.done / (deck.done + remaining || 1);
  $("saved").textContent = unsent ? `${unsent} unsent` : "All saved";
  $("saved").className = `small ${unsent && outbox.trouble ? "warn" : "muted"}`;
  for (const trouble of ["offline", "signed-out", "gone"]) $(trouble).hidden = outbox.trouble !== trouble;
  $("no-storage").hidden = !outbox.unstored.size;
}

// Whatever is typed, the server must accept the vote.
const typed = (input) => input.value.replace(/[\0\p{Surrogate}]/gu, "").trim();

function vote(choice) {
  const card = deck.current;
  if (!card || card !== shown) return; // never on a pair that is not on screen yet
  const milliseconds = Math.min(Math.round(performance.now() - shownAt), DAY_MS);
  const tags = all("[data-tag][aria-pressed=true]").map((button) => button.dataset.tag);
  const notes = Object.entries({ tags, comment: typed($("comment")), suggestion: typed($("suggestion")) });
  outbox.add(deck.answer({ choice, milliseconds, ...Object.fromEntries(notes.filter(([, value]) => value.length)) }));
  if (durations.push(milliseconds) > 30) durations.shift();
  needsHand ||= deck.cards.length <= refill;
  if (card.practice && !["skip", "flag"].includes(choice)) giveFeedback(card.practice, choice);
  render();
}

function giveFeedback({ answer, explanation }, choice) {
  const label = document.querySelector(`[data-choice=${answer}]`).firstChild.textContent.trim();
  $("verdict").textContent = `${answer === choice ? "Agreed" : "We would say"}: ${label}`;
  $("explanation").textContent = explanation;
  $("feedback").showModal();
}

const canUndo = () => deck.history.length > 0 && !["loading", "paused", "closed"].includes(deck.state);

function openNote(field) {
  if (!shown) return;
  $("note").showModal();
  $(field).focus();
}

function copyTitle(side) {
  $("suggestion").value = shown[side].slice(0, $("suggestion").maxLength);
  $("suggestion").focus();
}

function highlight(on) {
  document.body.classList.toggle("plain", !on);
  $("highlight").ariaPressed = on;
}

const actions = {
  undo() {
    if (!canUndo()) return;
    outbox.add(deck.undo());
    render();
  },
  zoom() {
    if (!shown || $("picture").hidden) return;
    $("large").src = shown.picture.replace(/card\/$/, "large/");
    $("zoom").showModal();
  },
  details() {
    if (!shown) return;
    const cell = (tag, textContent) => Object.assign(document.createElement(tag), { textContent, dir: "auto" });
    $("description").textContent = shown.description || "No description.";
    $("attributes").replaceChildren(...Object.entries(shown.attributes).flatMap(([name, value]) => [cell("dt", name), cell("dd", value)]));
    $("details").showModal();
  },
  highlight() {
    highlight($("highlight").ariaPressed !== "true");
    localStorage.setItem("titlelab:highlight", $("highlight").ariaPressed);
  },
  help: () => $("help").showModal(),
  comment: () => openNote("comment"),
  suggest: () => openNote("suggestion"),
  copyLeft: () => copyTitle("left"),
  copyRight: () => copyTitle("right"),
};

const CHOICE_KEYS = { 1: "left", arrowleft: "left", 2: "same", arrowdown: "same", s: "same", 3: "right", arrowright: "right", k: "skip", f: "flag" };
const LABELLED_KEYS = { b: "left", g: "right" };
const ACTION_KEYS = { u: "undo", backspace: "undo", z: "zoom", d: "details", h: "highlight", c: "comment", t: "suggest", "?": "help" };

function toggleTag(button) {
  if (button) button.ariaPressed = button.ariaPressed !== "true";
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("dialog[open] input")) return;
  // By position for the digits, which some keyboards put behind Shift.
  const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase();
  const choice = CHOICE_KEYS[key] ?? (shown?.labels && LABELLED_KEYS[key]);
  const dialog = document.querySelector("dialog[open]");
  if (event.repeat && (key === "enter" || !dialog) && key !== "tab") return event.preventDefault();
  if (dialog) {
    if (!event.repeat && ACTION_KEYS[key] === dialog.id) dialog.close();
    return;
  }
  if (choice) vote(choice);
  else if (ACTION_KEYS[key]) actions[ACTION_KEYS[key]]();
  else if (/^[4-9]$/.test(key)) toggleTag(all("[data-tag]")[key - 4]);
  else return;
  event.preventDefault();
});

addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail) button?.blur(); // or a later Space would press it again
  if (button?.dataset.choice && event.detail < 2) vote(button.dataset.choice); // a double click is one vote
  if (button?.dataset.action) actions[button.dataset.action]();
  if (button?.dataset.tag) toggleTag(button);
});

for (const name of ["keydown", "pointerdown"]) addEventListener(name, () => (touchedAt = Date.now()));
$("feedback").addEventListener("close", render);
$("feedback").addEventListener("submit", (event) => {
  // At once, because "close" fires a frame later and a quick key would find no pair to vote on.
  event.preventDefault();
  $("feedback").close();
  render();
});
$("note").addEventListener("close", markNote);
$("help").addEventListener("close", () => (shownAt = performance.now()));
$("zoom").addEventListener("close", () => $("large").removeAttribute("src"));
addEventListener("pagehide", () => deck.save());
addEventListener("beforeunload", (event) => outbox.unstored.size && event.preventDefault());
document.addEventListener("visibilitychange", () => document.hidden || fetchHand());

// Only a rater who is at work renews their lease. The pairs of one who left go back to the pool.
setInterval(() => {
  const isWaiting = !deck.current && deck.state !== "closed" && deck.state !== "finished";
  const isDue = Date.now() - dealtAt > RENEW_MS && (touchedAt > dealtAt || deck.state === "finished");
  if (!document.hidden && (isWaiting || isDue)) fetchHand();
}, POLL_MS);

highlight(localStorage.getItem("titlelab:highlight") !== "false");
outbox.pending().forEach((ballot) => deck.note(ballot));
render();
outbox.send();
