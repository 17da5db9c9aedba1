import { short, show, svg } from './dom.js';

const GAP = 40;
const LINE = 16;
const LANE_GAP = 14;
const BOX_WIDTH = 160;
const STEP_WIDTH = 92;

// As in page.css.
const SMALL = '11.5px system-ui, sans-serif';
const FONTS = { name: '600 13px system-ui, sans-serif', kind: SMALL, step: SMALL };
const ruler = document.createElement('canvas').getContext('2d');

/** Draws the stages from left to right. They come upstream first. */
export function drawGraph(graph, stages) {
  // No record passes the operator that keeps a source connector's positions.
  const boxes = layOut(stages.filter((stage) => stage.kind !== 'OPERATOR' || stage.inputs.length > 0));
  const all = [...boxes.values()];
  const width = Math.max(...all.map((box) => box.x + box.width)) + 1;
  const height = Math.max(...all.map((box) => box.y + box.laneHeight / 2));
  // It may shrink a little to fit. Past that, it scrolls.
  const scale = Math.min(1, Math.max(0.8, graph.parentElement.clientWidth / width));
  graph.setAttribute('viewBox', `0 0 ${width} ${height}`);
  graph.setAttribute('width', Math.floor(width * scale));
  graph.setAttribute('height', height * scale);
  const edges = all.flatMap((to) =>
    to.stage.inputs.map((input) => edge(boxes.get(input.from), to, input.exchanged)),
  );
  show(graph, ...edges, ...all.map(node));
}

/** Each chain of stages has a lane. A stage goes on in a parent's lane if no other stage has. */
function layOut(stages) {
  const boxes = new Map();
  let lanes = 0;
  for (const stage of stages) {
    const parents = stage.inputs.map((input) => boxes.get(input.from));
    const before = parents.find((parent) => !parent.continued);
    if (before) before.continued = true;
    const x = Math.max(1, ...parents.map((parent) => parent.x + parent.width + GAP));
    const lane = before ? before.lane : lanes++;
    const busy = stage.out === null ? parents.some((parent) => parent.busy) : stage.out > 0;
    boxes.set(stage.id, { ...sized(stage), stage, x, lane, busy, opensLane: !before });
  }
  for (let lane = 0, top = 0; lane < lanes; lane++) {
    const inLane = [...boxes.values()].filter((box) => box.lane === lane);
    const laneHeight = Math.max(...inLane.map((box) => box.height)) + LANE_GAP;
    inLane.forEach((box) => Object.assign(box, { laneHeight, y: top + laneHeight / 2 }));
    top += laneHeight;
  }
  const sinks = [...boxes.values()].filter((box) => box.stage.kind === 'SINK');
  const last = Math.max(...sinks.map((sink) => sink.x));
  sinks.forEach((sink) => (sink.x = last));
  return boxes;
}

/** Runs along a lane that is free there, or else between two lanes. */
function edge(from, to, exchanged) {
  const start = from.x + from.width;
  const end = to.x - 6;
  const bend = (x1, y1, x2, y2) => `H${x1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
  const turn = GAP - 6;
  let course;
  if ((to.opensLane && from.lane !== to.lane) || end - start <= turn) {
    course = bend(start, from.y, start + turn, to.y);
  } else if (!from.continued || from.lane === to.lane) {
    course = bend(end - turn, from.y, end, to.y);
  } else {
    const between = to.y + (Math.sign(from.y - to.y) * to.laneHeight) / 2;
    course = bend(start, from.y, start + turn, between) + bend(end - turn, between, end, to.y);
  }
  const busy = from.busy && to.stage.in !== 0;
  return svg(
    'g',
    { class: `edge ${busy ? 'busy' : ''} ${exchanged ? 'exchanged' : ''}` },
    svg('path', { d: `M${start} ${from.y}${course}H${end}` }),
    svg('polygon', { points: `${to.x},${to.y} ${end - 1},${to.y - 4} ${end - 1},${to.y + 4}` }),
  );
}

function node({ stage, x, y, width, height, lines }) {
  const top = y - height / 2;
  const first = y - ((lines.length - 1) * LINE) / 2 + 4;
  return svg(
    'g',
    { class: stage.kind },
    svg('title', {}, `${stage.label}\n${stage.detail}`.trim()),
    svg('rect', { x, y: top, width, height, rx: stage.kind === 'OPERATOR' ? 5 : 13 }),
    ...lines.map(([type, words], i) => svg('text', { class: type, x: x + width / 2, y: first + i * LINE }, words)),
  );
}

/** A stage's lines of text, and the box that holds them. */
function sized(stage) {
  const width = stage.kind === 'STEP' ? STEP_WIDTH : BOX_WIDTH;
  const wrapped = (type, words) => wrap(words, FONTS[type], width - 12).map((line) => [type, line]);
  const name = stage.name.replace(/ at \S+:\d+$/, '');
  const kind = stage.kind === 'OPERATOR' ? stage.label.replace(/ '.*/s, '') : stage.kind.toLowerCase();
  const rates = ['in', 'out'].filter((way) => stage[way] !== null);
  const rate = rates.map((way) => short(stage[way]) + (rates.length > 1 ? ` ${way}` : '/s')).join(' · ');
  const lines =
    stage.kind === 'STEP'
      ? wrapped('step', name)
      : [...wrapped('kind', kind.replace('_', ' ')), ...wrapped('name', name), ['rate', rate]];
  return { width, height: lines.length * LINE + 10, lines };
}

/** Two names may differ anywhere, so none is cut. A line ends after a separator where one fits. */
function wrap(text, font, width) {
  ruler.font = font;
  const fits = (line) => ruler.measureText(line).width <= width;
  const lines = [''];
  for (const word of text.split(/(?<=[-_.,| ])/)) {
    for (const piece of fits(word) ? [word] : [...word]) {
      if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
  }
  return lines;
}
