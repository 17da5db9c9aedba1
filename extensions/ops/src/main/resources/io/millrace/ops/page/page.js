import { renderBacklogs, renderBusiest, renderDeadLetters, renderEvents, renderInstances, renderVerdict, scopeOf } from './application.js';
import { drawChart } from './chart.js';
import { byId, clock, html, short, show, whole } from './dom.js';
import { drawGraph } from './graph.js';
import { offerLookups } from './lookup.js';
import { get } from './server.js';

const REFRESH_MILLIS = 1000;

const main = document.querySelector('main');

/** When the server last answered, and whether its instance had failed by then. */
let last = null;

async function refresh() {
  const [report, history] = await Promise.all([get('api/status'), get('api/history')]);
  const refused = [report, history].find((answer) => answer.code !== 200);
  const locked = refused?.code === 401;
  byId('sign-in').hidden = !locked;
  byId('json').hidden = sessionStorage.getItem('token') !== null;
  byId('contact').hidden = !refused || locked;
  document.body.classList.toggle('stale', Boolean(refused));
  document.body.classList.toggle('failed', Boolean(refused && last?.failed));
  if (locked) {
    show(byId('token-note'), sessionStorage.getItem('token') ? 'That token was refused.' : '');
  } else if (refused) {
    show(byId('contact'), `${sinceLastAnswer()}${refused.body.error}. Trying again…`);
  } else {
    last = { time: new Date(), failed: report.body.health.condition === 'FAILED' };
    main.hidden = false;
    render(report.body, history.body);
  }
}

function sinceLastAnswer() {
  if (!last) return '';
  const time = clock(last.time);
  return last.failed
    ? `This instance failed, and its page ended at ${time}. `
    : `Lost contact at ${time}, so this page is out of date. `;
}

/** Apart from the rest, since it waits for the brokers. */
async function refreshDeadLetters() {
  const { code, body } = await get('api/dead-letters');
  if (code === 200) renderDeadLetters(body);
}

function render(report, history) {
  const { status, load } = report;
  document.title = `${report.application} · Millrace`;
  show(byId('application'), report.application);
  offerLookups(report.served);
  renderVerdict(report);
  renderRestores(status);
  renderBacklogs(report);
  renderBusiest(report);
  renderInstances(report);
  renderEvents(report);
  show(byId('graph-note'), `Records a second in ${scopeOf(report)}. A dashed line is an exchange between tasks.`);
  drawGraph(byId('graph'), report.stages.map((stage, i) => ({ ...stage, in: load.stages[i].in, out: load.stages[i].out })));

  const own = report.instances.find((instance) => instance.local);
  show(byId('instance'), 'This instance', html('small', {}, own?.id ?? ''));
  renderCharts(history);
  renderTime(status);
}

function renderCharts(history) {
  const now = history.at(-1) ?? {};
  for (const [name, value] of Object.entries({ in: now.in, out: now.out, commit: now.commitMillis })) {
    show(byId(`now-${name}`), typeof value === 'number' ? short(value) : '–');
  }
  drawChart(byId('throughput'), history, 'in', 'out');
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

function renderTime({ watermarks, late, skippedNulls }) {
  const lines = watermarks.map(({ operator, time, heldBy }) =>
    html(
      'p',
      { class: 'watermark' },
      html('b', {}, operator),
      time ? ` is at ${time.replace('T', ' ').replace(/(\.\d+)?Z/, ' UTC')}` : ' has not started',
      html('small', {}, `Furthest behind: ${heldBy}`),
    ),
  );
  show(byId('watermarks'), ...(lines.length ? lines : ['No running operator uses event time.']));
  show(byId('rejects'), `Late: ${whole(late)}. Null values skipped: ${whole(skippedNulls)}.`);
}

byId('sign-in').addEventListener('submit', (event) => {
  event.preventDefault();
  // No token holds other characters, and a header cannot.
  sessionStorage.setItem('token', byId('token').value.trim().replace(/[^!-~]/g, '?'));
  byId('token').value = '';
  refresh();
  refreshDeadLetters();
});

async function repeat(job) {
  for (;;) {
    await job().catch(console.error);
    await new Promise((resume) => setTimeout(resume, REFRESH_MILLIS));
  }
}

repeat(refresh);
repeat(refreshDeadLetters);
