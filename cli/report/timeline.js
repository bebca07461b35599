// Names come from users, so they reach the page only as textContent or on a canvas, and never through dygraphs.

const FONT = "12px Helvetica, Arial, sans-serif";
const INK = "#1b1f23";
const TRACE = "#1380c2";
const BAND = "#89c0e0";
const PHASE = "#edf1f5";
const HEADROOM_PX = 20;
const PICTURE_WIDTH_PX = 900;
const PICTURE_SCALE = 3;

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
}

// The marks -----------------------------------------------------------------------------------------------------

function hatch(context, x, y, width, height, slope, colour) {
  context.save();
  context.beginPath();
  context.rect(x, y, width, height);
  context.clip();
  context.beginPath();
  for (let start = Math.floor((x - height) / 6) * 6; start < x + width; start += 6) {
    context.moveTo(start, slope > 0 ? y + height : y);
    context.lineTo(start + height, slope > 0 ? y : y + height);
  }
  context.strokeStyle = colour;
  context.lineWidth = 0.8;
  context.stroke();
  context.restore();
}

function block(context, x, y, width, height, colour) {
  context.fillStyle = colour;
  context.fillRect(x, y, width, height);
}

// Each differs in texture or weight, so that none depends on colour.
const MARKS = {
  reading: { label: "readings", draw: (c, x, y, w, h) => block(c, x, y + h / 2, w, 1.2, TRACE) },
  range: { label: "lowest to highest", draw: (c, x, y, w, h) => block(c, x, y, w, h, BAND) },
  mean: { label: "a phase's watts", draw: (c, x, y, w, h) => block(c, x, y + h / 2 - 1, w, 2, INK) },
  phase: { label: "phase", draw: (c, x, y, w, h) => block(c, x, y, w, h, PHASE) },
  discarded: {
    label: "discarded",
    draw(context, x, y, width, height) {
      block(context, x, y, width, height, "#c9cfd6");
      hatch(context, x, y, width, height, 1, "#555e68");
    },
  },
  gap: {
    label: "gap",
    draw(context, x, y, width, height) {
      block(context, x, y, width, height, "#f6c99a");
      hatch(context, x, y, width, height, 1, "#a84300");
      hatch(context, x, y, width, height, -1, "#a84300");
    },
  },
};

// Time ----------------------------------------------------------------------------------------------------------

function clockText(seconds, decimals, withHours) {
  const size = Number(Math.abs(seconds).toFixed(decimals));
  const rest = (size % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  const minutes = Math.floor(size / 60);
  const front = withHours ? `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}` : minutes;
  return `${seconds < 0 && size > 0 ? "-" : ""}${front}:${rest}`;
}

const TICK_STEPS_S = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600,
  900, 1800, 3600, 7200, 10800, 21600, 43200];

function timeTicks(from, to, pixels, withHours) {
  const least = (to - from) / Math.max(1, pixels / 75);
  const step = TICK_STEPS_S.find((each) => each >= least) ?? 86400 * Math.ceil(least / 86400);
  const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  const ticks = [];
  for (let index = Math.ceil(from / step); index * step <= to; ++index) {
    ticks.push({ v: index * step, label: clockText(index * step, decimals, withHours) });
  }
  return ticks;
}

// The data ------------------------------------------------------------------------------------------------------

function readTrace({ name, thinned, stepped, points, gaps: packed, reasons }) {
  const gaps = packed.map(([start, end, reason]) => ({ start, end, reason: reasons[reason] }));
  const rows = [];
  let next = 0;
  for (let index = 0; index < points.length; index += thinned ? 4 : 2) {
    // A row with no value breaks the line.
    for (; next < gaps.length && (gaps[next].start + gaps[next].end) / 2 < points[index]; ++next) {
      rows.push([(gaps[next].start + gaps[next].end) / 2, thinned ? [NaN, NaN, NaN] : NaN]);
    }
    rows.push([points[index], thinned ? points.slice(index + 1, index + 4) : points[index + 1]]);
  }
  return { name, thinned, stepped, gaps, rows };
}

function readTimeline(json) {
  const timeline = JSON.parse(json);
  timeline.traces = timeline.traces.map(readTrace);
  timeline.phases = timeline.phases.map(([start, end, condition, block, use]) => Array.isArray(use)
    ? { start, end, condition, block, from: use[0], until: use[1], watts: use[2] }
    : { start, end, condition, block, leftOut: use });
  const blocks = new Map();
  for (const { block, start, end } of timeline.phases.filter((phase) => phase.block !== null)) {
    blocks.set(block, { start: blocks.get(block)?.start ?? start, end, condition: `block ${block}` });
  }
  timeline.blocks = [...blocks.values()];
  const spans = [...timeline.phases, ...timeline.traces.flatMap(({ rows, gaps }) =>
    [{ start: rows[0][0], end: rows.at(-1)[0] }, ...gaps])];
  const start = spans.reduce((least, span) => Math.min(least, span.start), Infinity);
  timeline.whole = [start, spans.reduce((most, span) => Math.max(most, span.end), start + 0.001)];
  timeline.withHours = timeline.whole[1] >= 3600;
  timeline.axisTitle = `Time from ${timeline.start} (${timeline.withHours ? "h:min:s" : "min:s"})`;
  return timeline;
}

function marksOf({ traces, phases, analysed }) {
  const shown = {
    reading: true,
    range: traces.some((trace) => trace.thinned),
    mean: analysed && phases.some((phase) => !phase.leftOut),
    phase: phases.length > 0,
    discarded: analysed && phases.length > 0,
    gap: traces.some((trace) => trace.gaps.length > 0),
  };
  return Object.keys(MARKS).filter((key) => shown[key]).map((key) => MARKS[key]);
}

// One chart -----------------------------------------------------------------------------------------------------

// The pixels of a span of time that lie in the chart, or null.
function pixelsOf(chart, start, end) {
  const area = chart.getArea();
  const left = Math.max(chart.toDomXCoord(start), area.x);
  const right = Math.min(chart.toDomXCoord(end), area.x + area.w);
  return right < left ? null : { x: left, width: right - left };
}

function spansInView(chart, spans) {
  return spans.map(({ condition, watts, start, end }) => ({ name: condition, watts, ...pixelsOf(chart, start, end) }))
    .filter(({ width }) => width > 0);
}

// Level where there is room, and otherwise upright. Where most phases are too narrow even so, blocks are named.
function drawNames(context, chart, timeline) {
  const UPRIGHT_PX = 13;
  const { y, h } = chart.getArea();
  const phases = spansInView(chart, timeline.phases);
  const byBlock = timeline.blocks.length > 0 && 2 * phases.filter(({ width }) => width >= UPRIGHT_PX).length < phases.length;
  Object.assign(context, { font: FONT, textBaseline: "middle" });
  for (const { name, watts, x, width } of byBlock ? spansInView(chart, timeline.blocks) : phases) {
    const isLevel = context.measureText(name).width + 4 < width;
    if (byBlock && width > 4) {
      block(context, x, y, 1, HEADROOM_PX, INK);
    }
    if (isLevel || (!byBlock && width >= UPRIGHT_PX)) {
      const text = !isLevel && name.length > 22 ? `${name.slice(0, 21)}…` : name;
      const length = context.measureText(text).width;
      // An upright name keeps to the half that its readings leave free.
      const uprightTop = chart.toDomYCoord(watts) < y + h / 2 ? y + h - length - 4 : y + 4;
      context.save();
      context.translate(x + width / 2, isLevel ? y + HEADROOM_PX / 2 : uprightTop);
      context.rotate(isLevel ? 0 : -Math.PI / 2);
      const start = isLevel ? -length / 2 : -length;
      block(context, start - 1, -UPRIGHT_PX / 2, length + 2, UPRIGHT_PX, PHASE);
      context.fillStyle = isLevel ? INK : "#555e68";
      context.fillText(text, start, 0);
      context.restore();
    }
  }
}

function drawBackground(context, chart, timeline, trace) {
  const area = chart.getArea();
  const isFirst = trace === timeline.traces[0];
  const mark = (kind, start, end, least, inset = 0) => {
    const at = pixelsOf(chart, start, end);
    if (at && at.width >= least) {
      kind.draw(context, at.x, area.y, Math.max(at.width - (at.width > 4 ? inset : 0), kind === MARKS.gap ? 2 : 0), area.h);
    }
  };
  context.save();
  for (const phase of timeline.phases) {
    mark(MARKS.phase, phase.start, phase.end, 0, 1);
  }
  for (const phase of isFirst && timeline.analysed ? timeline.phases : []) {
    if (phase.leftOut) {
      mark(MARKS.discarded, phase.start, phase.end, 0.5);
    } else {
      mark(MARKS.discarded, phase.start, phase.from, 0.7);
      mark(MARKS.discarded, phase.until, phase.end, 0.7);
    }
  }
  for (const gap of trace.gaps) {
    mark(MARKS.gap, gap.start, gap.end, 0);
  }
  if (isFirst) {
    drawNames(context, chart, timeline);
  }
  context.restore();
}

// A path through tens of thousands of points takes a browser minutes, so those that share a pixel become one bar.
function drawReadings(event) {
  const { points, plotArea: area, drawingContext: context, dygraph: chart } = event;
  if (points.length < 2 * area.w) {
    Dygraph.Plotters.errorPlotter(event);
    Dygraph.Plotters.linePlotter(event);
    return;
  }
  const columns = new Map();
  let before = NaN;
  for (const { canvasx, yval: mean, yval_minus: low = mean, yval_plus: high = mean } of points) {
    if (!Number.isNaN(mean)) {
      const x = Math.floor(canvasx);
      const joined = Number.isNaN(before) ? mean : before;
      const so = columns.get(x) ?? { low, high, least: mean, most: mean };
      columns.set(x, {
        low: Math.min(so.low, low),
        high: Math.max(so.high, high),
        least: Math.min(so.least, mean, joined),
        most: Math.max(so.most, mean, joined),
      });
    }
    before = mean;
  }
  context.save();
  for (const [x, { low, high, least, most }] of columns) {
    for (const [from, to, colour] of [[low, high, BAND], [least, most, TRACE]]) {
      const top = chart.toDomYCoord(to);
      block(context, x, top - 0.5, 1, chart.toDomYCoord(from) - top + 1, colour);
    }
  }
  context.restore();
}

function drawMeans({ drawingContext: context, dygraph: chart }, phases) {
  context.save();
  for (const phase of phases) {
    const at = phase.leftOut ? null : pixelsOf(chart, phase.from, phase.until);
    if (at && at.width >= 2) {
      MARKS.mean.draw(context, at.x, chart.toDomYCoord(phase.watts), at.width, 0);
    }
  }
  context.restore();
}

function makeChart(parent, timeline, trace, options) {
  const isFirst = trace === timeline.traces[0];
  const holder = parent.appendChild(element("div", "chart"));
  holder.style.height = isFirst && (timeline.analysed || timeline.traces.length === 1) ? "260px" : "130px";
  holder.style.width = "100%";
  const { mousedown, dblclick, willDestroyContextMyself } = Dygraph.defaultInteractionModel;
  return new Dygraph(holder, trace.rows, {
    labels: ["time", "watts"],
    legend: "never",
    color: TRACE,
    strokeWidth: 1.2,
    customBars: trace.thinned,
    fillAlpha: 0.5,
    stepPlot: trace.stepped,
    yRangePad: isFirst && timeline.phases.length > 0 ? HEADROOM_PX + 4 : 8,
    gridLineColor: "#c3c9d0",
    axisLineColor: "#555e68",
    // Without its touch handlers, a finger on the chart still scrolls the page.
    interactionModel: { mousedown, dblclick, willDestroyContextMyself },
    axes: {
      x: { drawGrid: false, axisLabelWidth: 75, ticker: (from, to, pixels) => timeTicks(from, to, pixels, timeline.withHours) },
      y: { axisLabelWidth: 50, pixelsPerLabel: 26, axisLabelFormatter: (watts) => `${Number(watts.toPrecision(6))} W` },
    },
    plotter: [drawReadings, (event) => drawMeans(event, isFirst && timeline.analysed ? timeline.phases : [])],
    underlayCallback: (context, area, chart) => drawBackground(context, chart, timeline, trace),
    ...options,
  });
}

function describe(timeline, trace, time, value) {
  const watts = trace.thinned ? `${value[1]} W (${value[0]} to ${value[2]})` : `${value} W`;
  const gap = trace.gaps.find(({ start, end }) => start < time && time < end);
  const parts = [clockText(time, 1, timeline.withHours), gap ? `gap: ${gap.reason}` : `${trace.name}: ${watts}`];
  const phase = timeline.phases.findLast(({ start, end }) => start <= time && time <= end);
  if (phase) {
    parts.push(phase.condition + (phase.block === null ? "" : `, block ${phase.block}`));
    if (trace === timeline.traces[0] && timeline.analysed) {
      const isEdge = time < phase.from || time > phase.until;
      parts.push(phase.leftOut ? `discarded (${phase.leftOut})` : `${phase.watts} W${isEdge ? ", without this edge" : ""}`);
    }
  }
  return parts.join(" · ");
}

// The picture, for saving and printing --------------------------------------------------------------------------

// What the live charts show, at one size whatever the screen. dygraphs keeps its labels outside its canvas.
function drawPicture(timeline, liveCharts) {
  const stage = document.body.appendChild(element("div", "offstage"));
  stage.style.width = `${PICTURE_WIDTH_PX}px`;
  const charts = timeline.traces.map((trace, index) => makeChart(stage, timeline, trace, {
    pixelRatio: PICTURE_SCALE,
    dateWindow: liveCharts[index].xAxisRange(),
    ...(liveCharts[index].isZoomed("y") ? { valueRange: liveCharts[index].yAxisRange(), yRangePad: 0 } : {}),
  }));
  const LINE_PX = 22;
  const picture = element("canvas", "printed");
  picture.width = PICTURE_WIDTH_PX * PICTURE_SCALE;
  picture.height = (stage.offsetHeight + LINE_PX * (charts.length + 2)) * PICTURE_SCALE;
  const context = picture.getContext("2d");
  block(context, 0, 0, picture.width, picture.height, "#fff");
  context.scale(PICTURE_SCALE, PICTURE_SCALE);
  context.textBaseline = "middle";
  const write = (text, x, y, align = "left", font = FONT) => {
    Object.assign(context, { font, textAlign: align, fillStyle: INK });
    context.fillText(text, x, y);
    return context.measureText(text).width;
  };
  let top = 0;
  [...stage.children].forEach((holder, index) => {
    write(`${timeline.title}: ${timeline.traces[index].name}`, 2, top + LINE_PX / 2, "left", `bold ${FONT}`);
    top += LINE_PX;
    const frame = holder.getBoundingClientRect();
    context.drawImage(holder.querySelector("canvas"), 0, top, frame.width, frame.height);
    for (const label of holder.querySelectorAll(".dygraph-axis-label")) {
      const text = document.createRange();
      text.selectNodeContents(label);
      const box = text.getBoundingClientRect();
      write(label.textContent, box.left - frame.left, top + box.top - frame.top + box.height / 2);
    }
    top += frame.height;
  });
  write(timeline.axisTitle, PICTURE_WIDTH_PX / 2, top + LINE_PX / 2, "center");
  let left = 2;
  for (const { label, draw } of marksOf(timeline)) {
    draw(context, left, top + LINE_PX + 4, 22, 12);
    left += 44 + write(label, left + 28, top + LINE_PX + 10);
  }
  charts.forEach((chart) => chart.destroy());
  stage.remove();
  return picture;
}

// The figure ----------------------------------------------------------------------------------------------------

function makeKeys(timeline) {
  const keys = element("div", "keys");
  for (const { label, draw } of marksOf(timeline)) {
    const swatch = Object.assign(element("canvas", ""), { width: 44, height: 24 });
    swatch.getContext("2d").scale(2, 2);
    draw(swatch.getContext("2d"), 0, 0, 22, 12);
    keys.appendChild(element("span", "", label)).prepend(swatch);
  }
  return keys;
}

function makeTools(figure, timeline, charts) {
  const [first, last] = timeline.whole;
  const move = (factor, shift) => {
    const [from, to] = charts[0].xAxisRange();
    const length = Math.min(Math.max((to - from) * factor, 0.01), last - first);
    const start = Math.min(Math.max((from + to - length) / 2 + shift * length, first), last - length);
    charts[0].updateOptions({ dateWindow: [start, start + length] });
  };
  const tools = element("div", "tools");
  tools.append(element("strong", "", timeline.title));
  for (const [text, name, act] of [
    ["+", "Zoom in", () => move(1 / 3, 0)],
    ["−", "Zoom out", () => move(3, 0)],
    ["←", "Earlier", () => move(1, -0.7)],
    ["→", "Later", () => move(1, 0.7)],
    ["Whole", "Show it whole", () => charts.forEach((chart) => chart.resetZoom())],
    ["Save PNG", "Save PNG", () => drawPicture(timeline, charts).toBlob((blob) => saveFile(figure, "png", blob))],
  ]) {
    tools.append(Object.assign(element("button", "", text), { title: name, ariaLabel: name, onclick: act }));
  }
  return tools;
}

function showTimeline(figure) {
  const timeline = readTimeline(figure.dataset.timeline);
  const live = element("div", "live");
  const readout = element("p", "readout");
  const charts = [];
  figure.prepend(live);
  live.append(makeTools(figure, timeline, charts));

  // The charts keep to one span of time. A reset would fit each to its own readings.
  const follow = (leader) => {
    const span = leader.isZoomed("x") ? leader.xAxisRange() : timeline.whole;
    for (const chart of charts) {
      if (String(chart.xAxisRange()) !== String(span)) {
        chart.updateOptions({ dateWindow: [...span] });
      }
    }
  };
  for (const trace of timeline.traces) {
    live.append(element("small", "", trace.name));
    charts.push(makeChart(live, timeline, trace, {
      dateWindow: [...timeline.whole],
      drawCallback: (chart, isInitial) => isInitial || follow(chart),
      highlightCallback: (event, time, points, row) => {
        readout.textContent = describe(timeline, trace, time, trace.rows[row][1]);
      },
    }));
  }
  live.append(element("p", "axis-title", timeline.axisTitle), makeKeys(timeline), readout);
  Object.assign(figure, { timeline, charts });
}

// On a page of hundreds of machines, the later charts wait until the reader comes near.
const SHOWN_AT_ONCE = 8;
const timelineFigures = [...document.querySelectorAll(".timeline")];
const showOnce = (figure) => figure.charts ?? showTimeline(figure);
const nearness = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach((entry) => showOnce(entry.target)),
  { rootMargin: "600px" });
timelineFigures.slice(0, SHOWN_AT_ONCE).forEach(showOnce);
timelineFigures.slice(SHOWN_AT_ONCE).forEach((figure) => nearness.observe(figure));

window.addEventListener("beforeprint", () => {
  for (const figure of timelineFigures) {
    showOnce(figure);
    figure.querySelector(".printed")?.remove();
    figure.prepend(drawPicture(figure.timeline, figure.charts));
  }
});
