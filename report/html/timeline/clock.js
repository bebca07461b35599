// The time axis.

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
