// The address holds the lookup, as in /#operator=totals&key=ann. The form and the answer follow it.

import { byId, clock, html, show } from './dom.js';
import { get } from './server.js';

let lookups = 0;
let offered = false;

/** A long in someone's state must not be rounded to a double on its way to the screen. */
const keepDigits = (name, value, context) =>
  typeof value === 'number' && context ? JSON.rawJSON(context.source) : value;

export function offerLookups(operators) {
  byId('lookup').hidden = operators.length === 0;
  show(byId('operator'), ...operators.map((name) => html('option', {}, name)));
  if (!offered) {
    offered = true;
    addEventListener('hashchange', followAddress);
    followAddress();
  }
}

async function followAddress() {
  const ticket = ++lookups;
  const asked = new URLSearchParams(location.hash.slice(1));
  const [operator, key] = [asked.get('operator'), asked.get('key')];
  byId('state').hidden = operator === null || key === null;
  showAnswer('Looking up…', null);
  if (byId('state').hidden) return;
  byId('operator').value = operator;
  byId('key').value = key;
  show(byId('asked'), html('code', {}, JSON.stringify(key)), ` in ${operator}`);
  scrollTo(0, 0);

  const path = `api/state/${encodeURIComponent(operator)}?${new URLSearchParams({ key })}`;
  const { code, body } = await get(path, keepDigits);
  if (ticket !== lookups) return;
  if (code === 200) {
    const note = `From instance ${body.instance ?? 'unknown'} at ${clock(new Date())}`;
    showAnswer(note, JSON.stringify(body.windows ?? body.value, null, 2));
  } else {
    showAnswer(body.error, null);
  }
}

function showAnswer(note, value) {
  show(byId('found-note'), note);
  show(byId('found'), value ?? '');
  byId('found').hidden = value === null;
}

function goTo(hash) {
  history.replaceState(null, '', location.pathname + location.search + hash);
  followAddress();
}

byId('lookup').addEventListener('submit', (event) => {
  event.preventDefault();
  goTo(`#${new URLSearchParams({ operator: byId('operator').value, key: byId('key').value })}`);
});

// An answer must not stand under a form that asks for something else.
byId('lookup').addEventListener('input', () => location.hash && goTo(''));
byId('close-state').addEventListener('click', () => goTo(''));
