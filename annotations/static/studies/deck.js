// The cards that a rater has ahead of and behind them, kept in step with the server's hand.

const UNDO_DEPTH = 50;

export class Deck {
  cards = [];
  state = "loading";
  done = 0;
  remaining = 0;
  #answered = new Map(); // card id -> the revision of an answer that a hand on its way may not know of
  #key;

  constructor(key) {
    this.#key = `titlelab:history:${key}`;
    this.history = JSON.parse(sessionStorage.getItem(this.#key)) ?? [];
  }

  get current() {
    return this.cards[0];
  }

  // A card that has been on screen stays, so that none changes under the rater's eyes.
  replace(hand) {
    const fresh = hand.cards.filter((card) => !(this.#answered.get(card.id) > card.revision));
    const ahead = hand.cards.filter((card) => !card.practice && !fresh.includes(card)).length;
    const seen = ["paused", "closed"].includes(hand.state) ? [] : this.cards.filter((card) => card.seen);
    this.cards = [...seen, ...fresh.filter((card) => !seen.some(({ id }) => id === card.id))];
    this.state = hand.state;
    this.done = hand.done + ahead;
    this.remaining = hand.remaining - ahead;
  }

  answer(fields) {
    const card = this.current;
    const ballot = this.#ballot(card, fields);
    this.note(ballot);
    this.history = [...this.history, { ...card, fields }].slice(-UNDO_DEPTH);
    return ballot;
  }

  undo() {
    const card = this.history.pop();
    const ballot = this.#ballot(card, { choice: "undo" });
    this.note(ballot);
    this.cards = [card, ...this.cards.filter(({ id }) => id !== card.id)];
    this.#count(card, -1);
    return ballot;
  }

  // Notes a ballot cast here or in another tab. An answer takes its card away.
  note({ card: id, revision, choice }) {
    if (choice === "undo") return void this.#answered.delete(id);
    this.#answered.set(id, revision);
    const index = this.cards.findIndex((card) => card.id === id);
    if (index >= 0) this.#count(this.cards.splice(index, 1)[0], 1);
  }

  save() {
    sessionStorage.setItem(this.#key, JSON.stringify(this.history));
  }

  // The clock makes revisions from two tabs or devices differ, so that both are kept and the later one stands.
  #ballot(card, fields) {
    card.revision = Math.max(card.revision + 1, Date.now());
    return { card: card.id, revision: card.revision, ...fields };
  }

  #count(card, step) {
    if (card.practice) return;
    this.done += step;
    this.remaining -= step;
  }
}
