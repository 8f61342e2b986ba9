// A node between what depends on it and what it depends on. Neighbours that are linked alike share one box, which
// shows a page of them; so the drawing has the same size for ten jobs as for ten thousand.

/** @typedef {{inner: Element, box: Element, side: Side}} Wire `inner` is the end that is nearer to the node. */

/** @param {Link[]} links */
function likeLinks(links) {
  const groups = [...groupBy(links, link => `${link.kind} ${link.item.kind}`).values()];
  /** What every job has comes last. @param {Link[]} group */
  const weight = ([{ kind }]) => ['decorated-with', 'reports', 'defined-in'].indexOf(kind);
  return groups.sort((a, b) => weight(a) - weight(b));
}

/** @param {Link} link */
function neighbourRow({ item, ...at }) {
  const name = html('span', { class: 'name' }, item.name);
  return html('li', {}, fill(itemLink(item, name, place(at)), { title: item.id }, []));
}

/**
 * @param {Link[]} group @param {Side} side @param {Item} of
 * @param {{size: number, row: (link: Link) => Element, shown?: (links: Link[]) => void}} how
 */
function neighbourBox(group, side, of, how) {
  const [{ kind, item }] = group;
  const verb = html('span', { class: 'verb' }, words(kind));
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
  const [near, far] = side === 'dependencies' ? ['Depends on', 'And through those'] : ['Used by', 'And through those'];
  const farBoxes = html('div', { class: 'boxes' });
  const farColumn = html('div', { class: `column far ${side}` }, html('h2', {}, far), farBoxes);
  /** @type {Wire[][]} */
  const farWires = groups.map(() => []);

  const nearBoxes = groups.map((group, position) => {
    /** @type {Map<Link, Element>} */
    const rows = new Map();
    /** @param {Link} link */
    const row = link => rows.set(link, neighbourRow(link)).get(link) ?? centre;
    /** @param {Link[]} page */
    function shown(page) {
      farWires[position] = page.flatMap(link => {
        const further = likeLinks(linksOf(link.item, side).filter(({ kind }) => kind !== 'defined-in'));
        const size = page.length > 2 ? 4 : 8;
        const inner = rows.get(link) ?? centre;
        return further.map(links => ({ inner, side, box: neighbourBox(links, side, link.item, { size, row: neighbourRow }) }));
      });
      farBoxes.replaceChildren(...farWires.flat().map(wire => wire.box));
      farColumn.hidden = !farBoxes.hasChildNodes();
      changed();
    }
    return neighbourBox(group, side, item, { size: groups.length > 2 ? 6 : 12, row, shown });
  });

  const nearColumn = html('div', { class: `column ${side}` }, html('h2', {}, near), html('div', { class: 'boxes' }, nearBoxes));
  return {
    columns: groups.length ? [nearColumn, farColumn] : [],
    wires: () => [...nearBoxes.map(box => ({ inner: centre, box, side })), ...farWires.flat()],
  };
}

/** An arrow from what depends to what it depends on. @param {Wire} wire @param {DOMRect} origin */
function drawWire({ inner, box, side }, origin) {
  const ends = [inner, box.querySelector('h3') ?? box].map(end => end.getBoundingClientRect());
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
    const origin = sheet.getBoundingClientRect();
    canvas.replaceChildren(...[...left.wires(), ...right.wires()].map(wire => drawWire(wire, origin)));
  }

  new ResizeObserver(rewire).observe(sheet);
  return html('section', { class: 'drawing', 'aria-label': 'Dependency graph' }, sheet);
}
