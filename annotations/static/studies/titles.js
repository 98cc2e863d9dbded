// Draws two titles with the ad's cut and their differences. It knows nothing of where either came from.

const MAX_WORDS = 200;
const graphemes = new Intl.Segmenter();

// Words at even places, with the spaces between them at odd ones.
const split = (title) => title.split(/(\s+)/);
const bare = (word) => word.replace(/^[,|;]+|[,|;]+$|^[-–—]+$/g, "");

// A class for each piece: "" in the longest common order of words, "moved" outside it, "only" if the other lacks it.
function compare(first, second) {
  const [a, b] = [first, second].map((pieces) => pieces.map((piece, at) => (at % 2 ? "" : bare(piece))));
  const marks = [[a, b], [b, a]].map(([own, other]) => own.map((word) => word && (other.includes(word) ? "moved" : "only")));
  if (Math.max(a.length, b.length) > 2 * MAX_WORDS) return [[], []];
  const common = Array.from({ length: a.length + 2 }, () => new Uint16Array(b.length + 2));
  for (let i = a.length - 1; i >= 0; i -= 2) {
    for (let j = b.length - 1; j >= 0; j -= 2) {
      common[i][j] = a[i] && a[i] === b[j] ? common[i + 2][j + 2] + 1 : Math.max(common[i + 2][j], common[i][j + 2]);
    }
  }
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (a[i] && a[i] === b[j]) {
      marks[0][i] = marks[1][j] = "";
      i += 2;
      j += 2;
    } else if (common[i + 2][j] >= common[i][j + 2]) i += 2;
    else j += 2;
  }
  for (const own of marks) {
    for (let at = 1; at < own.length; at += 2) own[at] = own[at - 1] === own[at + 1] ? own[at - 1] : "";
  }
  return marks;
}

function span(className, ...children) {
  const element = Object.assign(document.createElement("span"), { className });
  element.append(...children);
  return element;
}

function draw(element, pieces, marks, cut) {
  const shown = [];
  const rest = [];
  let room = [...graphemes.segment(pieces.join(""))][cut]?.index ?? Infinity;
  pieces.forEach((piece, at) => {
    if (room > 0) shown.push(span(marks[at] ?? "", piece.slice(0, room)));
    if (room < piece.length) rest.push(span(marks[at] ?? "", piece.slice(Math.max(room, 0))));
    room -= piece.length;
  });
  element.replaceChildren(...shown, ...(rest.length ? [span("cut", ...rest)] : []));
}

export function drawTitles(sides, cut) {
  // In sorted order, so that ties between equally long common orders fall the same way on either side.
  const sorted = [...sides].sort((a, b) => (a.title < b.title ? -1 : 1));
  const pieces = sorted.map(({ title }) => split(title));
  const marks = compare(...pieces);
  sorted.forEach(({ element }, at) => draw(element, pieces[at], marks[at], cut));
}
