// Votes wait here, in localStorage, until the server confirms them. Each has a key of its own, so tabs cannot
// overwrite each other's. Any tab may send any of them: the server stores a (card, revision) once.

const BATCH = 50;
const TROUBLES = { 401: "signed-out", 403: "signed-out", 409: "signed-out", 404: "gone" };
const TIMEOUT_MS = 15000;
const LONGEST_WAIT_MS = 5000;

export class Outbox {
  trouble = null; // "offline", "signed-out" or "gone"
  unstored = new Map(); // what localStorage refused
  #sending = false;
  #failures = 0;
  #retry;

  constructor({ rater, study, wantsHand = () => false, onHand = () => {}, onChange = () => {}, onOtherTab = () => {} }) {
    Object.assign(this, { rater, study, wantsHand, onHand, onChange, prefix: `titlelab:vote:${rater}:${study}:` });
    addEventListener("online", () => this.send());
    addEventListener("storage", ({ key, newValue }) => {
      if (!key?.startsWith(this.prefix)) return;
      if (newValue) {
        onOtherTab(JSON.parse(newValue));
        this.#sendIn(LONGEST_WAIT_MS); // in case that tab closes first
      }
      onChange();
    });
  }

  #key({ card, revision }) {
    return `${this.prefix}${card}:${revision}`;
  }

  pending() {
    const stored = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    const ballots = stored.map((key) => JSON.parse(localStorage.getItem(key))).filter(Boolean);
    return [...ballots, ...this.unstored.values()].sort((a, b) => a.revision - b.revision);
  }

  add(ballot) {
    try {
      localStorage.setItem(this.#key(ballot), JSON.stringify(ballot));
    } catch {
      this.unstored.set(this.#key(ballot), ballot);
    }
    if (!this.trouble) setTimeout(() => this.send()); // after the next pair is on screen
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#retry);
    try {
      for (let deal = this.wantsHand(); deal || this.pending().length; deal = this.wantsHand()) {
        await this.#exchange(this.pending().slice(0, BATCH), deal);
        this.trouble = null;
        this.#failures = 0;
        this.onChange();
      }
    } catch (error) {
      this.trouble = (error.headers?.get("Content-Type") === "application/json" && TROUBLES[error.status]) || "offline";
      this.#sendIn(Math.min(250 * 2 ** this.#failures++, LONGEST_WAIT_MS));
      this.onChange();
    } finally {
      this.#sending = false;
    }
  }

  #sendIn(milliseconds) {
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.send(), milliseconds);
  }

  async #exchange(votes, deal) {
    // Read each time, because signing in again changes it.
    const token = document.cookie.match(/(?:^|; )titlelab_csrf=(\w+)/)?.[1] ?? "";
    const response = await fetch(`/api/rating/${this.study}/`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: JSON.stringify({ rater: this.rater, votes, deal }),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw response;
    const { receipts, hand } = await response.json();
    // Only a receipt clears a vote: a captive portal answers 200 too.
    for (const index of receipts.keys()) {
      localStorage.removeItem(this.#key(votes[index]));
      this.unstored.delete(this.#key(votes[index]));
    }
    if (hand) this.onHand(hand);
  }
}
