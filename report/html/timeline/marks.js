// The inks and textures that the charts, their keys and the picture share.

const FONT = "12px Helvetica, Arial, sans-serif";
const INK = "#1b1f23";
const TRACE = "#1380c2";
const BAND = "#89c0e0";
const PHASE = "#edf1f5";
const HEADROOM_PX = 20;

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text ?? "" });
}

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
