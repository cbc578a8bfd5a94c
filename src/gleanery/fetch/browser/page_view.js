// The page as it is rendered: shadow trees in place, rows in the order in which they show, and no
// consent banner. Part of the page agent, whose snapshots and targets both go by this view.

const ROW = "[role=row]";
const CELL = "[role=gridcell], [role=cell], [role=rowheader], [role=columnheader]";
const GRID = "[role=grid], [role=treegrid], [role=table]";

const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;

const lineage = (element) => {
  const found = [];
  for (; element; element = parentOf(element)) found.push(element);
  return found;
};

const isUndisplayed = (element) => getComputedStyle(element).display === "none";

// A host's children are its shadow tree, and a slot stands for what it was given.
const renderedChildren = (element) => {
  const found = [];
  for (let node = (element.shadowRoot ?? element).firstChild; node; node = node.nextSibling) {
    if (!(node instanceof HTMLSlotElement)) found.push(node);
    else if (!isUndisplayed(node)) for (const given of node.assignedNodes({ flatten: true })) found.push(given);
  }
  return found;
};

// The rendered elements at and below `root`, in order. `enters` may keep the walk out of one.
const descendants = (root, childrenOf = renderedChildren, enters = () => true) => {
  const found = [];
  const pending = [root];
  for (let element; (element = pending.pop()); ) {
    found.push(element);
    if (!enters(element)) continue;
    const children = childrenOf(element);
    for (let n = children.length; n--; ) if (children[n].nodeType === Node.ELEMENT_NODE) pending.push(children[n]);
  }
  return found;
};

const byNumber = (attribute) => (a, b) => a.getAttribute(attribute) - b.getAttribute(attribute);

// A virtual list recycles its rows, and puts each in place by coordinates.
const inVisualOrder = (nodes) => {
  const rows = nodes.filter((node) => node.nodeType === Node.ELEMENT_NODE);
  if (rows.length < 2) return nodes;
  if (rows.every((row) => row.hasAttribute("aria-rowindex"))) return rows.sort(byNumber("aria-rowindex"));
  const isPlaced = (row) => row.localName === rows[0].localName && getComputedStyle(row).position === "absolute";
  if (!rows[0].firstChild || !rows.every(isPlaced)) return nodes;
  const boxes = new Map(rows.map((row) => [row, row.getBoundingClientRect()]));
  const isColumn = new Set(rows.map((row) => boxes.get(row).top)).size === rows.length;
  const isAligned = rows.every((row) => boxes.get(row).left === boxes.get(rows[0]).left);
  return isColumn && isAligned ? rows.sort((a, b) => boxes.get(a).top - boxes.get(b).top) : nodes;
};

// A grid with pinned columns has each row in parts, which share an index. The part with the most
// cells gets them all, and the others are left out.
const joinRows = (grid, cellsOf, omitted) => {
  const parts = new Map();
  const isOwn = (element) => element === grid || !element.matches(`${ROW}, ${GRID}`);
  for (const row of descendants(grid, renderedChildren, isOwn)) {
    if (!row.matches(`${ROW}[aria-rowindex]`)) continue;
    const inner = descendants(row, renderedChildren, (element) => !element.matches(CELL));
    const cells = inner.filter((element) => element.matches(CELL));
    const index = row.getAttribute("aria-rowindex");
    parts.set(index, [...(parts.get(index) ?? []), { row, cells }]);
  }
  for (const held of parts.values()) {
    const cells = held.flatMap((part) => part.cells);
    const columns = new Set(cells.map((cell) => cell.getAttribute("aria-colindex")));
    if (!cells.length || columns.has(null) || columns.size < cells.length) continue;
    const [main, ...others] = held.sort((a, b) => b.cells.length - a.cells.length);
    cellsOf.set(main.row, cells.sort(byNumber("aria-colindex")));
    others.forEach((part) => omitted.add(part.row));
  }
};

// Gives the function from an element to its children in the view.
const viewWithout = (banners) => {
  const cellsOf = new Map();
  const omitted = new Set(banners);
  const isLeftOut = (node) =>
    omitted.has(node) ||
    node.localName === "noscript" || // its text would parse as elements that the page does not have
    (node.localName === "style" && node.getRootNode() !== document); // its rules would leak
  return (element) => {
    if (element.shadowRoot) watchChanges(element.shadowRoot);
    if (element.matches(GRID)) joinRows(element, cellsOf, omitted);
    return cellsOf.get(element) ?? inVisualOrder(renderedChildren(element).filter((node) => !isLeftOut(node)));
  };
};

// As `is_tab_panel` in html/aria.py.
const isTabPanel = (element) =>
  element.role === "tabpanel" || /(?<![a-z])tabs?[-_]*(?:pane|content|body)/i.test(element.classList);

const MIN_FRAME = { width: 200, height: 100 };
const isReadableFrame = (element) => {
  if (!element.matches("iframe, frame") || !element.checkVisibility({ visibilityProperty: true })) return false;
  const { width, height } = element.getBoundingClientRect();
  const floats = lineage(element).some((holder) => getComputedStyle(holder).position === "fixed");
  return width >= MIN_FRAME.width && height >= MIN_FRAME.height && (!floats || width > innerWidth / 2);
};

// The view as markup, and the frames in it that could show a list. What a style rule, of whichever
// sheet, keeps from being displayed is marked, and so is each of those frames.
const serialize = (childrenOf) => {
  const inert = document.implementation.createHTMLDocument(); // where a copy loads and runs nothing
  const root = inert.importNode(document.documentElement, false);
  const frames = [];
  const pending = [[document.documentElement, root, false]];
  for (let entry; (entry = pending.pop()); ) {
    const [element, copy, isInShownBody] = entry;
    const mayShow = isInShownBody && !element.matches("script, style, select, svg");
    const isHidden = mayShow && (element.firstChild || element.shadowRoot) && isUndisplayed(element);
    if (isHidden) copy.setAttribute(isTabPanel(element) ? "hidden" : "data-gleanery-unrendered", "");
    copy.removeAttribute("srcdoc");
    copy.removeAttribute("data-gleanery-frame");
    if (isInShownBody && isReadableFrame(element)) {
      copy.setAttribute("data-gleanery-frame", frames.push(element) - 1);
      copy.setAttribute("height", element.clientHeight);
    }
    const below = [];
    for (const child of childrenOf(element)) {
      const twin = copy.appendChild(inert.importNode(child, child.localName === "template"));
      const isShown = child === document.body || (mayShow && !isHidden);
      if (child.nodeType === Node.ELEMENT_NODE && child.localName !== "template") below.push([child, twin, isShown]);
    }
    while (below.length) pending.push(below.pop());
  }
  return { html: root.outerHTML, frames };
};
