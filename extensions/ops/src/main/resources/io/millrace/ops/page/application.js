// The parts of the page that are of the whole application.

import { sparkline } from './chart.js';
import { byId, duration, html, moment, percent, row, short, show, whole } from './dom.js';

const TONES = { QUIET: 'quiet', GOOD: 'good', WARNING: 'wait', BAD: 'bad' };
const OTHERS_NAMED = 3;
const BUSIEST_SHOWN = 4;
const LEAST_SHARE = 0.005;

const words = (constant) => constant.toLowerCase().replaceAll('_', ' ');
const gravity = ({ diagnosis }) => Object.keys(TONES).indexOf(diagnosis.level);
const isTroubled = ({ diagnosis }) => ['WARNING', 'BAD'].includes(diagnosis.level);
const labelOf = (instance) => words(isTroubled(instance) ? instance.diagnosis.cause : instance.health.condition);
const pillTone = (instance) =>
  isTroubled(instance) ? TONES[instance.diagnosis.level] : instance.health.condition === 'READY' ? 'good' : 'quiet';

/** Each instance speaks of itself as this instance. */
const named = ({ local, id }, text) =>
  local ? text : text.replaceAll('This instance', `Instance ${id}`).replaceAll('this instance', `instance ${id}`);

/** Leads with the instance that is worst off, and with this one among equals. */
export function renderVerdict(report) {
  const own = { local: true, health: report.health, diagnosis: report.diagnosis };
  const others = report.instances.filter(
    (other) => !other.local && other.diagnosis && (!other.departed || other.diagnosis.cause === 'FAILED'),
  );
  const [worst, ...rest] = [own, ...others].sort((a, b) => gravity(b) - gravity(a));
  const headline = (instance) => {
    const summary = named(instance, instance.diagnosis.summary);
    const isClear = /\binstance /i.test(summary) || (instance.local && (!others.length || !isTroubled(instance)));
    return isClear ? summary : `${summary} on ${named(instance, 'this instance')}`;
  };

  show(byId('condition'), labelOf(worst));
  Object.assign(byId('condition'), { hidden: false, className: `pill ${pillTone(worst)}` });
  byId('answer').className = `card wide ${TONES[worst.diagnosis.level]}`;
  show(byId('summary'), headline(worst));
  show(byId('detail'), named(worst, worst.diagnosis.detail));
  const troubled = rest.filter(isTroubled);
  const notes = [
    ...worst.diagnosis.alsoFound,
    ...(troubled.length > OTHERS_NAMED
      ? [`${troubled.length} other instances are not well either.`]
      : troubled.map((instance) => `${headline(instance)}.`)),
    ...worst.diagnosis.silentSinks.map((why) => named(worst, why)),
  ];
  show(byId('notes'), ...notes.map((note) => html('li', {}, note)));

  const causes = report.failure.flatMap(({ type, message, frames }) => [
    message === null ? type : `${type}: ${message}`,
    ...frames.map((frame) => `  at ${frame}`),
  ]);
  byId('causes').hidden = causes.length === 0;
  show(byId('causes'), causes.join('\n'));
}

export function renderBacklogs({ backlogs, health }) {
  // Exchanges and sinks are news only while records wait in them.
  const shown = backlogs.filter(({ kind, secondsBehind }) => kind === 'INPUT' || secondsBehind >= 2);
  const rows = shown.map((backlog) => {
    const { kind, name, records, secondsBehind, furthest, trend, perSecond } = backlog;
    const about = kind !== 'INPUT' ? `${words(kind)}, in packs of records` : secondsBehind >= 2 ? `furthest behind in ${furthest}` : '';
    const trends = { GROWING: `growing ${short(perSecond)}/s`, SHRINKING: `shrinking ${short(-perSecond)}/s`, STEADY: 'steady' };
    const tone = trend === 'GROWING' && secondsBehind >= 5 ? 'wait toned' : 'muted';
    return row(
      'td',
      html('div', {}, html('b', {}, name), html('small', {}, about)),
      whole(records),
      duration(secondsBehind),
      html('div', { class: `trend ${tone}` }, sparkline(backlog.course, backlog.courseSeconds), trends[trend] ?? ''),
    );
  });
  const measured = !['FAILED', 'STOPPED', 'UNREACHABLE'].includes(health.condition);
  show(
    byId('backlogs'),
    rows.length
      ? html('table', {}, row('th', 'Input', 'Records', 'Behind', 'Trend'), ...rows)
      : html('p', { class: 'muted' }, 'None is measured yet. Only Kafka inputs have one.'),
    measured || !rows.length ? '' : html('p', { class: 'wait toned' }, 'This instance cannot measure it now, so it is out of date.'),
  );
}

/** Which instances the rates and times are of. */
export function scopeOf({ load, instances }) {
  const all = instances.filter((instance) => !instance.departed || instance.local).length;
  if (load.instances === 1) return 'this instance';
  return `${load.instances} of ${all} instances`;
}

export function renderBusiest(report) {
  const { workers, stages } = report.load;
  const bars = stages
    .map(({ label, busy }) => ({ label, share: Math.min(1, busy / workers) }))
    .filter(({ share }) => share >= LEAST_SHARE)
    .sort((a, b) => b.share - a.share)
    .slice(0, BUSIEST_SHOWN)
    .map(({ label, share }) =>
      html('div', { class: 'share' }, html('span', {}, label), html('progress', { value: share.toFixed(2), 'aria-label': label }), percent(share)),
    );
  show(byId('busiest-note'), `Share of the workers' time in ${scopeOf(report)}.`);
  show(byId('busiest'), ...(bars.length ? bars : [html('p', { class: 'muted' }, 'No stage takes noticeable time.')]));
}

export function renderInstances({ instances, status }) {
  const chips = (ids, type) => [...ids].sort((a, b) => a - b).map((id) => html('span', { class: type }, id));
  const rows = instances.map((instance) => {
    const { id, local, zone, address, departed, diagnosis, silence } = instance;
    const about = [local && 'this one', departed && 'not in the group', zone && `zone ${zone}`, address];
    const tasks = departed ? [] : [...chips(instance.tasks, 'task'), ...chips(instance.standbys, 'task standby')];
    const pill = diagnosis
      ? html('span', { class: `pill ${pillTone(instance)}` }, labelOf(instance))
      : html('span', { class: `pill ${silence && address ? 'wait' : 'quiet'}` }, silence && address ? 'no answer' : 'health unknown');
    const note = silence ? `${silence}.` : !local && diagnosis && isTroubled(instance) ? named(instance, diagnosis.detail) : '';
    return html(
      'div',
      { class: 'instance' },
      html('div', { class: 'tasks' }, html('b', {}, id), pill, ...tasks),
      html('small', {}, about.filter(Boolean).join(' · ')),
      html('small', {}, note),
    );
  });
  const outside = rows.length ? 'This instance is not in the group, so this list may be out of date.' : 'This instance is not in the group.';
  show(byId('instances'), ...rows, status.instances.length ? '' : html('p', { class: 'muted' }, outside));
}

export function renderEvents({ events }) {
  const item = ({ time, kind, text }) =>
    html('li', {}, moment(time), html('span', { class: kind === 'FAILURE' ? 'bad toned' : '' }, text));
  show(byId('events'), ...(events.length ? events.map(item) : [html('p', { class: 'muted' }, 'None yet.')]));
}

export function renderDeadLetters({ total, complete, counts, latest, problem }) {
  const known = problem ? (total ? `at least ${whole(total)}` : 'unknown') : `counting, ${whole(total)} so far`;
  show(byId('letter-count'), `Dead letters: ${complete ? (total ? whole(total) : 'none') : known}`);
  byId('letter-problem').hidden = !problem;
  show(byId('letter-problem'), problem ? `${problem}.` : '');
  const at = (stage) => (stage ? ` at ${stage}` : '');
  show(byId('letter-kinds'), counts.map(({ reason, stage, letters }) => `${whole(letters)} ${reason}${at(stage)}`).join(' · '));
  const item = ({ time, reason, stage, why, from, contents }) =>
    html(
      'li',
      {},
      moment(time),
      html(
        'div',
        {},
        html('b', {}, reason),
        `${at(stage)}: ${why}`,
        html('small', {}, originOf(from)),
        contents ? html('pre', {}, contentsOf(contents)) : '',
      ),
    );
  show(byId('letters'), ...latest.map(item));
}

function originOf(from) {
  if (from.topic) return `From offset ${from.offset} of ${from.topic}-${from.partition}`;
  return from.split ? `From position ${from.position} of ${from.split} in ${from.source}` : 'From no single input record';
}

const contentsOf = ({ key, value, headers }) =>
  [`key    ${key}`, `value  ${value}`, ...headers.map((header) => `header ${header.name}: ${header.value}`)].join('\n');
