// Everything reaches the page through these, as text nodes. Nothing is ever parsed as HTML.

export const byId = (id) => document.getElementById(id);

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

function fill(element, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

/** Leaves what has not changed alone, so that a selection or a tooltip survives a refresh. */
export function show(parent, ...children) {
  const wanted = parent.cloneNode(false);
  wanted.append(...children);
  if (!wanted.isEqualNode(parent)) {
    parent.replaceChildren(...wanted.childNodes);
  }
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** As in 950, 12.5K or 2.3M. */
export const short = (number) => COMPACT.format(Math.round(number * 10) / 10);

export const whole = (number) => number.toLocaleString('en');

export const percent = (share) => `${Math.round(100 * share)}%`;

/** As in 0.3 s, 45 s, 12 min or 3.5 h. */
export function duration(seconds) {
  if (seconds < 120) return `${seconds < 10 ? short(seconds) : Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${short(seconds / 3600)} h` : `${short(seconds / 86400)} days`;
}

export const clock = (time) => time.toLocaleTimeString('en-GB');

/** In the reader's zone, with the date unless it is today's. */
export function moment(instant) {
  const time = new Date(instant);
  const day = time.toDateString() === new Date().toDateString() ? '' : `${time.toLocaleDateString('sv')} `;
  return html('time', { datetime: instant, title: instant }, day + clock(time));
}

export const row = (tag, ...cells) => html('tr', {}, ...cells.map((cell) => html(tag, {}, cell)));
