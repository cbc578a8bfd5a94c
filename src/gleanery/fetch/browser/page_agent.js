// Tells Gleanery when the page has work left to do, and acts in it. See agent.py.

const { setTimeout, clearTimeout, setInterval, clearInterval } = window;
// A timer set by a timer, over and over, is a clock or a poll and not work that will end.
const MAX_CHAIN = 4;
const waiting = new Map(); // timer id: its delay, for those started or due since the last action
const intervals = new Map();
let chain = 0;
let changes = 0;

window.setTimeout = (work, delay = 0, ...rest) => {
  if (typeof work !== "function") return setTimeout(work, delay, ...rest);
  const depth = chain + 1;
  const id = setTimeout(() => {
    waiting.delete(id);
    chain = depth;
    try {
      work.apply(window, rest);
    } finally {
      chain = 0;
    }
  }, delay);
  if (depth <= MAX_CHAIN) waiting.set(id, Number(delay) || 0);
  return id;
};
window.setInterval = (work, delay = 0, ...rest) => {
  if (typeof work !== "function") return setInterval(work, delay, ...rest);
  const id = setInterval(() => {
    waiting.delete(id);
    work.apply(window, rest);
  }, delay);
  if (delay <= 1000) intervals.set(id, Number(delay) || 0);
  return id;
};
const forgetting = (clear) => (id) => {
  waiting.delete(id);
  intervals.delete(id);
  clear(id);
};
window.clearTimeout = forgetting(clearTimeout);
window.clearInterval = forgetting(clearInterval);
// What the last action set off. A page that an action led to starts with none.
let effects = null;
const LONGEST_ANSWER = 50000;
const noteAnswer = (into, url, status, text) => {
  const site = (host) => host.split(".").slice(-2).join(".");
  const isOwn = URL.canParse(url) && site(new URL(url).hostname) === site(location.hostname);
  if (isOwn && into.answers.length < 20) into.answers.push({ url, status, text: text.slice(0, LONGEST_ANSWER) });
};
const { fetch } = window;
window.fetch = (...request) => {
  const into = effects;
  return fetch(...request).then((answer) => {
    if (into && !/stream|image|video|audio/.test(answer.headers.get("content-type"))) {
      const note = (text) => noteAnswer(into, answer.url, answer.status, text);
      answer.clone().text().then(note, () => note(""));
    }
    return answer;
  });
};
const { send } = XMLHttpRequest.prototype;
XMLHttpRequest.prototype.send = function (...body) {
  const into = effects;
  const text = () => (typeof this.response === "string" ? this.response : JSON.stringify(this.response));
  if (into) this.addEventListener("load", () => noteAnswer(into, this.responseURL, this.status, text()));
  return send.apply(this, body);
};
const noteError = (error) => {
  if (effects && error?.name === "SyntaxError" && /JSON/.test(error.message)) effects.unparsed = true;
};
const { json } = Response.prototype;
Response.prototype.json = function () {
  return json.call(this).catch((error) => {
    if (this.status === 200) noteError(error);
    throw error;
  });
};
addEventListener("error", (event) => noteError(event.error));
addEventListener("unhandledrejection", (event) => noteError(event.reason));

const noteChanges = (records) => {
  changes++;
  for (const { removedNodes } of effects ? records : []) {
    for (const node of removedNodes) effects.removed += node.textContent.length;
  }
};
const observer = new MutationObserver(noteChanges);
const watchChanges = (root) => observer.observe(root, { childList: true, characterData: true, subtree: true });
watchChanges(document);
const { attachShadow } = Element.prototype;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  watchChanges(root);
  return root;
};

const frame = () =>
  new Promise((done) => {
    requestAnimationFrame(done);
    setTimeout(done, 100);
  });

// Some pages poll the scroll position, so each quick interval must tick once after an action.
const begin = () => {
  effects = { answers: [], unparsed: false, removed: 0 };
  waiting.clear();
  intervals.forEach((delay, id) => waiting.set(id, delay));
};

// The banners of the last snapshot. One that is the whole page stays in the view, to be judged.
let banners = new Map();
const currentView = () => viewWithout([...banners.keys()].filter((banner) => banner !== document.body));
let readableFrames = [];

// The parsed snapshot has plain text in place of an e-mail address that is still disguised.
const find = (targets) => {
  if (!Array.isArray(targets[0])) return targets; // a script within the page passes elements
  const elements = descendants(document.documentElement, currentView());
  const byTag = Map.groupBy(elements.filter((e) => !e.hasAttribute("data-cfemail")), (e) => e.localName);
  return targets.map(([tag, index]) => byTag.get(tag)?.[index]).filter(Boolean);
};

const press = (element) => {
  element.scrollIntoView({ block: "center", behavior: "instant" });
  const fire = (type) => element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true, composed: true }));
  ["pointerdown", "mousedown", "pointerup", "mouseup"].forEach(fire);
  setTimeout(() => (element.click ? element.click() : fire("click"))); // after our answer, since it may leave the page
};

const scrollerOf = (element) => {
  for (const box of lineage(element).slice(1, -1)) {
    const scrolls = /auto|scroll|overlay/.test(getComputedStyle(box).overflowY);
    if (scrolls && box.scrollHeight > box.clientHeight + 1) return box;
  }
  return document.scrollingElement;
};

// A menu either acts on a change, or has a button beside it that sends its form.
const choose = (option) => {
  const menu = option.closest("select");
  menu.querySelector("[selected]")?.removeAttribute("selected");
  option.setAttribute("selected", "");
  option.selected = true;
  for (const type of ["input", "change"]) menu.dispatchEvent(new Event(type, { bubbles: true }));
  const button = menu.nextElementSibling;
  if (!menu.onchange && button?.type === "submit") button.click();
};

// A virtual grid draws only the columns that fit, so it is given the room for all of them.
const WIDEST_GRID = 30000;
const widenGrids = () => {
  let hasWidened = false;
  for (const grid of document.querySelectorAll("[aria-colcount]")) {
    const headers = grid.querySelectorAll("[role=columnheader]").length;
    const cells = grid.querySelector("[role=gridcell], [role=cell]")?.parentElement.childElementCount ?? 0;
    if (!cells || Math.max(headers, cells) >= Number(grid.ariaColCount)) continue;
    const boxes = [grid, ...grid.querySelectorAll("*")].filter((box) => /auto|scroll/.test(getComputedStyle(box).overflowX));
    const lacking = Math.max(0, ...boxes.map((box) => box.scrollWidth - box.clientWidth));
    if (lacking < 2 || grid.offsetWidth + lacking > WIDEST_GRID) continue;
    grid.style.minWidth = `${grid.offsetWidth + lacking}px`;
    for (const box of boxes) box.dispatchEvent(new Event("scroll"));
    hasWidened = true;
  }
  if (hasWidened) dispatchEvent(new Event("resize"));
  return hasWidened;
};

const agent = {
  async pulse(longestTimer) {
    await frame();
    await frame();
    const timers = [...waiting.values()].filter((delay) => delay <= longestTimer).length;
    return { changes, timers, later: waiting.size - timers, parsed: document.readyState !== "loading" };
  },

  // The site's answers to the page's scripts, whether one was not the JSON that they expected,
  // and how much text left the page.
  effects: () => (effects ? { ...effects, navigated: false } : { navigated: true }),

  click(targets) {
    const isOff = (holder) => holder.matches(":disabled, [aria-disabled=true], .disabled") || banners.has(holder);
    const usable = (element) =>
      (element.closest("select") ?? element).checkVisibility({ visibilityProperty: true }) &&
      !lineage(element).some((holder) => holder !== document.body && isOff(holder)) &&
      !(banners.has(document.body) && ACCEPTS.test(labelOf(element)));
    const element = find(targets).find(usable);
    if (!element) return false;
    begin();
    if (element.localName === "option") setTimeout(() => choose(element));
    else press(element);
    return true;
  },

  // Press "decline" in each banner of the last snapshot.
  decline() {
    for (const button of banners.values()) if (button) press(button);
  },

  // Back to the top of the box that these rows scroll in. Returns false if it was there.
  rewind(targets) {
    const box = scrollerOf(find(targets)[0]);
    if (box.scrollTop < 1) return false;
    begin();
    box.scrollTo({ top: 0, behavior: "instant" });
    return true;
  },

  // One step down that skips no row: the lowest row comes to the top. Where that moves nothing,
  // a screen's height. Returns false at the very bottom.
  async scroll(targets) {
    begin();
    const rows = find(targets);
    const top = (row) => row.getBoundingClientRect().top;
    const lowest = rows.reduce((a, b) => (top(b) >= top(a) ? b : a), rows[0]);
    const box = scrollerOf(lowest);
    const isPage = box === document.scrollingElement;
    if (!isPage) box.scrollIntoView({ block: "nearest", behavior: "instant" });
    const before = box.scrollTop;
    const gap = lowest ? top(lowest) - (isPage ? 0 : top(box)) : 0;
    const height = isPage ? innerHeight : box.clientHeight;
    // The row first passes the bottom edge, where loaders watch for it.
    if (gap > height) {
      box.scrollBy({ top: gap - height / 2, behavior: "instant" });
      await frame();
      await frame();
    }
    box.scrollTo({ top: before + (gap > 1 ? gap : height * 0.9), behavior: "instant" });
    if (box.scrollTop > before) return true;
    // A loader may need to see movement, or a page too short to scroll may need an event.
    box.scrollBy({ top: -height / 2, behavior: "instant" });
    await frame();
    await frame();
    box.scrollTo({ top: before, behavior: "instant" });
    (isPage ? document : box).dispatchEvent(new Event("scroll", { bubbles: true }));
    return false;
  },

  // `html` is null if it is too long.
  snapshot(maxLength) {
    banners = findBanners();
    const { html, frames } = serialize(currentView());
    readableFrames = frames;
    return {
      html: html.length > maxLength ? null : "<!doctype html>" + html,
      frames: frames.length,
      hasLazyFrames: frames.some((element) => element.loading === "lazy"),
      hasWidened: widenGrids(),
      mayDecline: [...banners.values()].some(Boolean),
    };
  },

  loadFrames() {
    for (const element of readableFrames) element.loading = "eager";
  },

  // The element of a frame, by its number in the last snapshot.
  frameElement: (number) => readableFrames[number],
};
Object.defineProperty(window, "__gleanery", { value: agent });
