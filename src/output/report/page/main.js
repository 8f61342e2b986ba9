// Addresses, history and the keyboard. The address alone says what is shown.

/** @typedef {{title: string, content: Child[]}} View */

const view = /** @type {HTMLElement} */ (document.getElementById('view'));
const searchBox = /** @type {HTMLInputElement} */ (document.getElementById('search'));

const viewLinks = () => [...view.querySelectorAll('a')];

/** @param {URLSearchParams} parameters */
function viewAt(parameters) {
  const [node, rule] = [parameters.get('node'), parameters.get('rule')];
  if (node !== null) return nodeView(node);
  if (rule !== null) return findingsView(rule);
  return parameters.has('q') ? searchView(parameters) : overviewView();
}

function show() {
  const parameters = currentParameters();
  const { title, content } = viewAt(parameters);
  document.documentElement.style.colorScheme = ['light', 'dark'].find(theme => theme === parameters.get('theme')) ?? '';
  document.querySelector('.brand')?.setAttribute('href', address({}));
  document.title = `${title} · plimsoll`;
  view.replaceChildren();
  fill(view, {}, content);
  searchBox.value = parameters.get('q') ?? '';
}

/** Shows the address; on a return to it, with the scroll position and the focus that it was left with. */
function arrive() {
  show();
  const { scroll = 0, link = -1 } = history.state ?? {};
  (viewLinks()[link] ?? view).focus({ preventScroll: true });
  scrollTo(0, scroll);
}

/** @param {EventTarget | null} target */
function leave(target) {
  const link = viewLinks().findIndex(each => target instanceof Node && each.contains(target));
  history.replaceState({ scroll: scrollY, link }, '');
}

function typeQuery() {
  const parameters = currentParameters();
  // No kind, hour or filter of the last view may hide a result.
  const next = address({ q: searchBox.value });
  // A search is one step back, however many keys it took.
  if (parameters.has('q') && !parameters.has('kind') && !parameters.has('hour')) {
    history.replaceState(null, '', next);
  } else {
    leave(null);
    history.pushState(null, '', next);
  }
  show();
  scrollTo(0, 0);
}

/** Up and down go through the rows of a column, or of the view. @param {Element} from @param {number} step */
function stepDown(from, step) {
  const rows = [...(from.closest('.column, table') ?? view).querySelectorAll('.rows a')];
  return rows[rows.indexOf(from) + step] ?? (step < 0 && from.closest('.results') ? searchBox : null);
}

/** Left and right go to the nearest row in the next column of a drawing. @param {Element} from @param {number} step */
function stepAcross(from, step) {
  const columns = [...view.querySelectorAll('.column')].filter(column => column.querySelector('.rows a'));
  const column = columns[columns.findIndex(each => each.contains(from)) + step];
  /** @param {Element} row */
  const distance = row => Math.abs(row.getBoundingClientRect().top - from.getBoundingClientRect().top);
  return from.closest('.column') && [...column?.querySelectorAll('.rows a') ?? []].sort((a, b) => distance(a) - distance(b))[0];
}

/** Where a key takes the focus. @param {string} key @param {Element} from */
function destination(key, from) {
  if (from === searchBox) return key === 'ArrowDown' ? view.querySelector('.rows a') : null;
  if (from instanceof HTMLInputElement) return null;
  if (key === '/') return searchBox;
  if (from === view) return key === 'ArrowDown' ? view.querySelector('.drawing .rows a, .results .rows a') : null;
  if (!from.matches('.rows a')) return null;
  if (key === 'ArrowDown' || key === 'ArrowUp') return stepDown(from, key === 'ArrowDown' ? 1 : -1);
  return key === 'ArrowRight' || key === 'ArrowLeft' ? stepAcross(from, key === 'ArrowRight' ? 1 : -1) : null;
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing || !(event.target instanceof Element)) return;
  if (event.key === 'Enter' && event.target === searchBox) {
    /** @type {?HTMLElement} */ (view.querySelector('.results .rows a'))?.click();
    return;
  }
  const next = destination(event.key, event.target);
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
  if (next === searchBox) searchBox.select();
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  remember({ theme: isDark ? 'light' : 'dark' });
  show();
}

history.scrollRestoration = 'manual';
addEventListener('hashchange', arrive);
addEventListener('keydown', pressKey);
addEventListener('click', ({ target }) => target instanceof Element && target.closest('a') && leave(target));
searchBox.addEventListener('input', typeQuery);
document.getElementById('theme')?.addEventListener('click', switchTheme);
arrive();
