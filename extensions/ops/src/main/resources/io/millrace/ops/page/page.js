import { drawChart } from './chart.js';
import { byId, html, short, show, whole } from './dom.js';
import { drawGraph } from './graph.js';

const REFRESH_MILLIS = 1000;
const PATIENCE_MILLIS = 6000;
const BAD = ['FAILED', 'STUCK', 'UNREACHABLE', 'RETRYING', 'LATE', 'DEAD_LETTERED'];
const GOOD = ['READY', 'FLOWING'];

const main = document.querySelector('main');
let lastContact = null;
let lookups = 0;

async function get(path) {
  const token = sessionStorage.getItem('token');
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), PATIENCE_MILLIS);
  try {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(path, { headers, signal: abort.signal });
    const body = JSON.parse(await response.text(), path.startsWith('api/state') ? keepDigits : null);
    return { code: response.status, body };
  } catch {
    return { code: 0, body: { error: 'The server does not answer' } };
  } finally {
    clearTimeout(timer);
  }
}

/** A long in someone's state must not be rounded to a double on its way to the screen. */
const keepDigits = (name, value, context) =>
  typeof value === 'number' && context ? JSON.rawJSON(context.source) : value;

async function refresh() {
  const [report, history] = await Promise.all([get('api/status'), get('api/history')]);
  const failed = [report, history].find((answer) => answer.code !== 200);
  const locked = failed?.code === 401;
  byId('sign-in').hidden = !locked;
  byId('json').hidden = locked || sessionStorage.getItem('token') !== null;
  byId('contact').hidden = !failed || locked;
  document.body.classList.toggle('stale', Boolean(failed));
  if (locked) {
    show(byId('token-note'), sessionStorage.getItem('token') ? 'That token was refused.' : '');
  } else if (failed) {
    const since = lastContact ? `Lost contact at ${lastContact.toLocaleTimeString()}, so this page is out of date. ` : '';
    show(byId('contact'), `${since}${failed.body.error}. Trying again…`);
  } else {
    const first = !lastContact;
    lastContact = new Date();
    main.hidden = false;
    render(report.body, history.body);
    if (first) lookUpFromAddress();
  }
}

function render(report, history) {
  const { status, diagnosis, health } = report;
  const own = status.instances.find((instance) => instance.local);
  document.title = `${report.application} · Millrace`;
  show(byId('application'), report.application);
  show(byId('instance'), own ? `instance ${own.id}` : '');
  show(byId('condition'), health.condition.toLowerCase());
  Object.assign(byId('condition'), { hidden: false, className: `pill ${tone(health.condition)}` });

  byId('answer').className = `card wide ${tone(diagnosis.cause)}`;
  show(byId('summary'), diagnosis.summary);
  show(byId('detail'), diagnosis.detail);
  show(byId('silent-sinks'), ...diagnosis.silentSinks.map((why) => html('li', {}, why)));

  renderRestores(status);
  renderCharts(history);
  drawGraph(byId('graph'), report.stages);
  renderInstances(status.instances);
  renderTime(status);
  byId('state').hidden = report.served.length === 0;
  show(byId('operator'), ...report.served.map((name) => html('option', {}, name)));
}

const tone = (word) => (BAD.includes(word) ? 'bad' : GOOD.includes(word) ? 'good' : 'wait');

function renderCharts(history) {
  const now = history.at(-1) ?? {};
  const figures = { in: now.in, out: now.out, lag: now.lag, commit: now.commitMillis };
  for (const [name, value] of Object.entries(figures)) {
    show(byId(`now-${name}`), typeof value === 'number' ? short(value) : '–');
  }
  drawChart(byId('throughput'), history, 'in', 'out');
  drawChart(byId('lag'), history, 'lag');
  drawChart(byId('commit'), history, 'commitMillis');
}

function renderRestores({ tasks, standbys }) {
  const bar = (what) => (task) => {
    const left = task.timeLeft ? `, about ${task.timeLeft.replace(/^PT|\.\d+/g, '').toLowerCase()}` : '';
    const progress = `${Math.floor(100 * task.restored)}%, ${short(task.lag)} offsets left${left}`;
    return html(
      'div',
      { class: 'restore' },
      `${what} ${task.id}`,
      html('progress', { value: task.restored, 'aria-label': `${what} ${task.id}` }),
      html('span', { class: 'muted' }, task.lag > 0 ? progress : 'All read, getting ready to run'),
    );
  };
  const bars = [
    ...tasks.filter((task) => task.restoring).map(bar('Task')),
    // A standby that keeps up is always a moment behind.
    ...standbys.filter((task) => task.restored < 0.99).map(bar('Copy of task')),
  ];
  byId('restoring').hidden = bars.length === 0;
  show(byId('restores'), ...bars);
}

function renderInstances(instances) {
  const chips = (ids, type) => [...ids].sort((a, b) => a - b).map((id) => html('span', { class: type }, id));
  const rows = instances.map((instance) => {
    const about = [instance.local && 'this one', instance.zone && `zone ${instance.zone}`, instance.address];
    const tasks = [...chips(instance.tasks, 'task'), ...chips(instance.standbys, 'task standby')];
    return html(
      'div',
      { class: 'instance' },
      html('b', {}, instance.id),
      html('span', { class: 'muted' }, ...about.filter(Boolean).map((fact) => ` · ${fact}`)),
      html('div', { class: 'tasks' }, ...(tasks.length ? tasks : ['No tasks'])),
    );
  });
  show(byId('instances'), ...(rows.length ? rows : ['This instance is not in the group.']));
}

function renderTime(status) {
  const row = (tag, ...cells) => html('tr', {}, ...cells.map((cell) => html(tag, {}, cell)));
  const rows = status.watermarks.map(({ operator, time, heldBy }) =>
    row('td', operator, time?.replace('T', ' ').replace(/(\.\d+)?Z/, '') ?? 'not started', heldBy),
  );
  const headings = row('th', 'Operator', 'Watermark (UTC)', 'Furthest behind');
  show(byId('watermarks'), rows.length ? html('table', {}, headings, ...rows) : 'No running operator uses event time.');

  const letters = Object.entries(status.deadLetters).map(([reason, count]) => `${whole(count)} ${reason}`);
  show(
    byId('rejects'),
    `Dead letters: ${letters.join(', ') || 'none'}. Late: ${whole(status.late)}. ` +
      `Null values skipped: ${whole(status.skippedNulls)}.`,
  );
}

async function lookUp() {
  const ticket = ++lookups;
  const query = new URLSearchParams({ key: byId('key').value });
  const { code, body } = await get(`api/state/${encodeURIComponent(byId('operator').value)}?${query}`);
  if (ticket !== lookups) return;
  byId('found-note').hidden = false;
  byId('found').hidden = code !== 200;
  show(byId('found-note'), code === 200 ? `From instance ${body.instance ?? 'unknown'}` : body.error);
  show(byId('found'), code === 200 ? JSON.stringify(body.windows ?? body.value, null, 2) : '');
}

/** A link such as /#operator=totals&key=ann opens with that lookup. */
function lookUpFromAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  if (asked.has('operator') && asked.has('key')) {
    byId('operator').value = asked.get('operator');
    byId('key').value = asked.get('key');
    lookUp();
  }
}

byId('lookup').addEventListener('submit', (event) => {
  event.preventDefault();
  lookUp();
});

byId('sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  // No token holds other characters, and a header cannot.
  sessionStorage.setItem('token', byId('token').value.trim().replace(/[^!-~]/g, '?'));
  byId('token').value = '';
  refresh();
});

for (;;) {
  await refresh().catch(console.error);
  await new Promise((resume) => setTimeout(resume, REFRESH_MILLIS));
}
