// The start page sends what an earlier visit left unsent, such as votes cast after a sign-in had expired.
import { Outbox } from "./outbox.js";

for (const { dataset } of document.querySelectorAll("[data-study]")) {
  new Outbox({ rater: Number(dataset.rater), study: dataset.study }).send();
}
