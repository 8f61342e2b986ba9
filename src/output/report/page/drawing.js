// A node between what depends on it and what it depends on. Neighbours that are linked alike share one box, which
// shows a page of them; so the drawing has the same size for ten jobs as for ten thousand.

/** @typedef {{inner: Element, box: HTMLElement, side: Side}} Wire `inner` is the end that is nearer to the node. */

/** @param {Link[]} links */
function likeLinks(links) {
  const groups = [...groupBy(links, link => `${link.kind} ${link.item.kind}`).values()];
  /** What every job has comes last. @param {Link[]} group */
  const weight = ([{ kind }]) => ['decorated-with', 'reports', 'defined-in'].indexOf(kind);
  return groups.sort((a, b) => weight(a) - weight(b));
}

/** The folders of the file that is named all over the view are left out. @param {Link} link @param {Item} centre */
function neighbourRow({ item, ...at }, centre) {
  const name = html('span', { class: 'name' }, item.name, appliesToAll(item) && html('span', { class: 'quiet' }, ' for every job'));
  return html('li', at.file === centre.file ? { class: 'same-file' } : {}, itemLink(item, name, place(at)));
}

/**
 * @param {Link[]} group @param {Side} side @param {Item} of
 * @param {{size: number, row: (link: Link) => Element, shown?: (links: Link[], rows: Element[]) => void}} how
 */
function neighbourBox(group, side, of, how) {
  const [{ kind, item }] = group;
  const hasPluralSubject = side === 'dependents' && group.length > 1;
  const verb = html('span', { class: 'verb' }, hasPluralSubject ? words(kind).replace(/^(\w+)s\b/, '$1') : words(kind));
  const noun = html('span', {}, group.length > 1 ? counted(group.length, words(item.kind)) : words(item.kind));
  /** @param {Link} link */
  const text = link => [link.item.name, link.item.type, link.item.repo, link.file].join(' ');
  return html('section', { class: 'box', 'data-kind': item.kind },
    html('h3', {}, side === 'dependencies' ? [verb, noun] : [noun, verb]),
    pagedList(`${side} ${of.id} ${kind} ${item.kind}`, group, { ...how, text }));
}

/**
 * The columns of one side: the node's neighbours, then those of the neighbours that are in sight.
 * @param {Item} item @param {Element} centre @param {Side} side @param {() => void} changed
 */
function drawSide(item, centre, side, changed) {
  const groups = likeLinks(linksOf(item, side));
  const near = side === 'dependencies' ? 'Depends on' : 'Used by';
  /** @param {Link} link */
  const plainRow = link => neighbourRow(link, item);
  const farBoxes = html('div', { class: 'boxes' });
  const farColumn = html('div', { class: `column far ${side}` }, html('h2', {}, `${near}, indirectly`), farBoxes);
  /** @type {Wire[][]} */
  const farWires = groups.map(() => []);

  const nearBoxes = groups.map((group, position) => {
    /** @param {Link[]} page @param {Element[]} rows */
    function shown(page, rows) {
      farWires[position] = page.flatMap((link, index) => {
        const further = likeLinks(linksOf(link.item, side).filter(({ kind }) => kind !== 'defined-in'));
        const size = page.length > 2 ? 4 : 8;
        return further.map(links => ({ inner: rows[index], side, box: neighbourBox(links, side, link.item, { size, row: plainRow }) }));
      });
      farBoxes.replaceChildren(...farWires.flat().map(wire => wire.box));
      farColumn.hidden = !farBoxes.hasChildNodes();
      changed();
    }
    return neighbourBox(group, side, item, { size: groups.length > 2 ? 8 : 12, row: plainRow, shown });
  });

  const nearColumn = html('div', { class: `column ${side}` }, html('h2', {}, near), html('div', { class: 'boxes' }, nearBoxes));
  return {
    columns: groups.length ? [nearColumn, farColumn] : [],
    nearWires: nearBoxes.map(box => ({ inner: centre, box, side })),
    farWires: () => farWires.flat(),
  };
}

/** @param {Element} element */
function middleOf(element) {
  const { top, height } = element.getBoundingClientRect();
  return top + height / 2;
}

/** @param {Element} box */
const port = box => box.querySelector('h3') ?? box;

/** Moves an element down, never up, until its `part` is at this height. @param {HTMLElement} element @param {Element} part @param {number} y */
function lower(element, part, y) {
  element.style.marginTop = '0';
  element.style.marginTop = `${Math.max(Math.round(y - middleOf(part)), 0)}px`;
}

/** An arrow from what depends to what it depends on. @param {Wire} wire @param {DOMRect} origin */
function drawWire({ inner, box, side }, origin) {
  const ends = [inner, port(box)].map(end => end.getBoundingClientRect());
  const [from, to] = side === 'dependencies' ? ends : ends.reverse();
  const [x1, y1] = [from.right - origin.left + 1, from.top + from.height / 2 - origin.top];
  const [x2, y2] = [to.left - origin.left - 2, to.top + to.height / 2 - origin.top];
  const middle = (x1 + x2 - 8) / 2;
  return svg('g', { 'data-kind': box.getAttribute('data-kind') ?? '' },
    svg('path', { d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2 - 8} ${y2}` }),
    svg('path', { class: 'head', d: `M${x2} ${y2}l-8 -4v8z` }),
    svg('circle', { cx: x1, cy: y1, r: 3 }));
}

/** @param {Item} item */
function drawing(item) {
  const centre = html('div', { class: 'centre', 'data-kind': item.kind }, badge(item), html('strong', {}, item.name), place(item));
  const canvas = svg('svg', { class: 'wires', 'aria-hidden': 'true' });
  const later = () => void requestAnimationFrame(rewire);
  const [left, right] = [drawSide(item, centre, 'dependents', later), drawSide(item, centre, 'dependencies', later)];
  const sheet = html('div', { class: 'sheet' }, canvas, left.columns.reverse(), html('div', { class: 'column middle' }, centre), right.columns);

  function rewire() {
    const [near, far] = [[...left.nearWires, ...right.nearWires], [...left.farWires(), ...right.farWires()]];
    const heights = near.map(wire => middleOf(port(wire.box)));
    // Amid its neighbours, but on the first screen.
    if (near.length) lower(centre, centre, Math.min((heights[0] + Math.max(...heights)) / 2, heights[0] + 260));
    far.forEach(({ inner, box }) => lower(box, port(box), middleOf(inner)));
    const origin = sheet.getBoundingClientRect();
    canvas.replaceChildren(...[...near, ...far].map(wire => drawWire(wire, origin)));
  }

  later();
  window.onresize = later;
  return html('section', { class: 'drawing', 'aria-label': 'Dependency graph' }, sheet);
}
