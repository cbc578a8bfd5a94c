// Runs in every page before its own scripts. It tells Gleanery when the page has work left to do,
// and acts in it.
(() => {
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
  new MutationObserver(noteChanges).observe(document, {
    childList: true,
    characterData: true,
    subtree: true,
  });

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

  // The parsed snapshot has plain text in place of an e-mail address that is still disguised.
  const find = ([tag, index]) => document.querySelectorAll(`${CSS.escape(tag)}:not([data-cfemail])`)[index];

  // The outermost elements that a style rule, of whichever sheet, keeps from being displayed.
  const UNRENDERED = "data-gleanery-unrendered";
  const unrendered = () => {
    const found = [];
    const pending = document.body ? [...document.body.children] : [];
    for (let element; (element = pending.pop()); ) {
      if (!element.firstChild || element.matches("script, style, noscript, select, svg")) continue;
      if (getComputedStyle(element).display === "none") found.push(element);
      else for (const child of element.children) pending.push(child);
    }
    return found;
  };

  const scrollerOf = (element) => {
    for (let box = element?.parentElement; box && box !== document.documentElement; box = box.parentElement) {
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
      const usable = (element) =>
        (element?.closest("select") ?? element)?.checkVisibility({ visibilityProperty: true }) &&
        !element.closest(":disabled, [aria-disabled=true], .disabled");
      const element = targets.map(find).find(usable);
      if (!element) return false;
      begin();
      if (element.localName === "option") {
        setTimeout(() => choose(element));
        return true;
      }
      element.scrollIntoView({ block: "center", behavior: "instant" });
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup"]) {
        element.dispatchEvent(new MouseEvent(type, { bubbles: true, cancelable: true }));
      }
      setTimeout(() => element.click()); // after our answer, since a click may leave the page
      return true;
    },

    // One step down that skips no row: the lowest row comes to the top. Where that moves nothing,
    // a screen's height. Returns false at the very bottom.
    async scroll(targets) {
      begin();
      const rows = targets.map(find).filter(Boolean);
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

    html(maxLength) {
      const marked = unrendered();
      marked.forEach((element) => element.setAttribute(UNRENDERED, ""));
      const whole = document.documentElement.outerHTML;
      marked.forEach((element) => element.removeAttribute(UNRENDERED));
      // What is inside <noscript> would parse as elements that the live page does not have.
      const html = whole.replace(/<noscript[ >][^]*?<\/noscript>/g, (part) => (part.includes("</script>") ? part : ""));
      return html.length > maxLength ? null : "<!doctype html>" + html;
    },
  };
  Object.defineProperty(window, "__gleanery", { value: agent });
})();
