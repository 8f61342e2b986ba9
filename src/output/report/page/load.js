// The simulated load: its plots, and the jobs that weigh most.

const simulation = data.load.Ok;

/** @type {['cpu' | 'memory' | 'running' | 'waiting', string, (amount: number) => string][]} */
const MEASURES = [['cpu', 'CPUs', number], ['memory', 'Memory', bytes], ['running', 'Running', number], ['waiting', 'Waiting', number]];

/** @param {Item} item A cluster or a queue. */
function poolOf({ kind, name }) {
  const pools = kind === 'cluster' ? simulation?.clusters : kind === 'queue' ? simulation?.queues : undefined;
  return pools && Object.hasOwn(pools, name) ? pools[name] : undefined;
}

const loadSource = () => (simulation?.source === 'history' ? 'recorded runs' : 'periodics, each as long as its timeout');

/** @param {Pool | undefined} pool */
function loadCard(pool) {
  if (!simulation || !pool || !(pool.runs || pool.never_started)) return null;
  const figure = html('div');
  const draw = () => {
    const chosen = MEASURES.find(([key]) => key === currentParameters().get('plot')) ?? MEASURES[0];
    tabs.forEach((tab, index) => tab.setAttribute('aria-pressed', String(MEASURES[index] === chosen)));
    figure.replaceChildren(plot(simulation, pool[chosen[0]], chosen[2]));
  };
  const tabs = MEASURES.map(([key, title]) => button(title, {}, () => {
    remember({ plot: key });
    draw();
  }));
  draw();
  const notes = [
    simulation.method,
    pool.delayed > 0 && `Of ${counted(pool.runs, 'run')}, ${number(pool.delayed)} waited, for up to ${lengthOfTime(pool.longest_wait)}.`,
    pool.never_started > 0 && `${counted(pool.never_started, 'run')} never started.`,
    pool.jobs_without_requests > 0 && `The figures are too low, for ${counted(pool.jobs_without_requests, 'job')} without a request for CPU or for memory.`,
    ...simulation.left_out.map(why => `Left out: ${why}.`),
  ];
  const aside = `times in UTC${data.focus ? ', for the whole project' : ''}`;
  return fill(card('Load over time', aside, html('div', { class: 'pager measures' }, tabs), figure, html('p', { class: 'legend' }, notes.filter(Boolean).join(' '))), { class: 'card wide' }, []);
}

/** @param {(job: Item) => boolean} isWanted */
function heaviestCard(isWanted) {
  const loads = (simulation?.jobs ?? []).filter(([node]) => isWanted(data.nodes[node]));
  /** @type {Column<JobLoad>[]} */
  const columns = [
    itemColumn('Job', ([node]) => data.nodes[node]),
    textColumn('Cluster', ([, cluster]) => cluster),
    amountColumn('CPU-hours', '', load => load[5], number),
    amountColumn('GiB-hours', '', load => load[6], number),
    amountColumn('Runs', '', load => load[3], number),
    amountColumn('Missed runs', '', ([, , due, runs]) => (due > runs ? due - runs : undefined), number),
    amountColumn('Longest wait', 'seconds', load => load[4] || undefined, lengthOfTime),
  ];
  return loads.length > 0 && fill(card('Jobs that weigh most', loadSource(), table('weights', loads, columns, 8)), { class: 'card wide' }, []);
}
