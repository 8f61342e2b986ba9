// An amount over time, with its limit.

/** @param {Simulation} simulation @param {number} time */
function moment({ source }, time) {
  const date = source === 'history' ? { month: 'short', day: 'numeric' } : { weekday: 'short' };
  const format = /** @type {Intl.DateTimeFormatOptions} */ ({ ...date, hour: '2-digit', minute: '2-digit', hourCycle: 'h23', timeZone: 'UTC' });
  return new Date(time * 1000).toLocaleString('en', format);
}

/** @param {Simulation} simulation @param {Level} level @param {(amount: number) => string} format */
function plot(simulation, level, format) {
  const { from, step } = simulation;
  const [steps, top] = [level.over_time.length, Math.max(level.peak, level.limit ?? 0) || 1];
  const bars = level.over_time.map((peak, index) =>
    svg('rect', { x: index, y: 1 - peak / top, width: 1, height: peak / top, class: peak > (level.limit ?? Infinity) ? 'over' : '' },
      svg('title', {}, `${moment(simulation, from + index * step)} UTC: ${format(peak)}`)));
  /** @param {number | undefined} amount @param {string} kind */
  const line = (amount, kind) => amount !== undefined && svg('path', { class: kind, d: `M0 ${1 - amount / top}H${steps}` });
  const ticks = Array.from({ length: 7 }, (_, index) => html('span', {}, moment(simulation, from + index * steps * step / 7)));
  const summary = [
    `peak ${format(level.peak)}${level.peak ? ` (${moment(simulation, level.peak_at)} UTC)` : ''}`,
    `${format(level.p95)} or less for 95% of the time`,
    `usually ${format(level.usual)} (dashed)`,
    level.limit !== undefined && `limit ${format(level.limit)} (solid)`,
  ].filter(Boolean).join(' · ');
  return html('figure', { class: 'plot' },
    html('figcaption', {}, summary),
    svg('svg', { viewBox: `0 0 ${steps} 1`, preserveAspectRatio: 'none', role: 'img', 'aria-label': summary }, bars, line(level.usual, 'usual'), line(level.limit, 'limit')),
    html('div', { class: 'ticks' }, ticks));
}
