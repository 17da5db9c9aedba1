import { duration, short, show, svg } from './dom.js';

const LEFT = 40;
const TOP = 10;
const BOTTOM = 18;
const SERIES = ['first', 'second'];

/** Draws a line for each of the fields of the history's points. A null leaves a gap. */
export function drawChart(chart, points, ...fields) {
  const { width, height } = chart.getBoundingClientRect();
  const end = points.at(-1)?.epochMillis ?? 0;
  const minutes = Math.min(10, Math.max(1, Math.ceil((end - (points[0]?.epochMillis ?? 0)) / 60e3)));
  const shown = points.filter((point) => end - point.epochMillis <= minutes * 60e3);
  const top = roundUp(Math.max(...shown.flatMap((point) => fields.map((field) => point[field] ?? 0))));
  const x = (millis) => width - 2 - ((end - millis) / (minutes * 60e3)) * (width - 2 - LEFT);
  const y = (value) => TOP + (1 - value / top) * (height - TOP - BOTTOM);

  const line = (field) =>
    shown
      .map((point, i) => {
        if (point[field] === null) return '';
        const at = `${x(point.epochMillis).toFixed(1)} ${y(point[field]).toFixed(1)}`;
        return (shown[i - 1]?.[field] ?? null) === null ? `M${at}h0` : `L${at}`;
      })
      .join('');

  show(
    chart,
    ...[0, top / 2, top].flatMap((value) => [
      svg('line', { x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
      svg('text', { x: LEFT - 6, y: y(value) + 4, 'text-anchor': 'end' }, short(value)),
    ]),
    svg('text', { x: LEFT, y: height - 2 }, `${minutes} min ago`),
    svg('text', { x: width, y: height - 2, 'text-anchor': 'end' }, 'now'),
    ...fields.map((field, i) => svg('path', { class: SERIES[i], d: line(field) })).reverse(),
  );
}

/** A small line from zero to its highest value. Under a hundred, it stays low. */
export function sparkline(values, seconds) {
  const [width, height] = [88, 22];
  const highest = Math.max(0, ...values);
  const x = (i) => 1 + (i / Math.max(1, values.length - 1)) * (width - 2);
  const y = (value) => 1 + (1 - value / Math.max(100, highest)) * (height - 2);
  return svg(
    'svg',
    { class: 'sparkline', width, height, role: 'img' },
    svg('title', {}, `At most ${short(highest)} in the last ${duration(seconds)}`),
    svg('polyline', { points: values.map((value, i) => `${x(i).toFixed(1)},${y(value).toFixed(1)}`).join(' ') }),
  );
}

/** To a number whose half is round too. */
function roundUp(value) {
  const least = Math.max(2, value);
  const unit = 10 ** Math.floor(Math.log10(least));
  return unit * [1, 2, 3, 4, 6, 8, 10].find((factor) => factor * unit >= least);
}
