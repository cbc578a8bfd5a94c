// Pages a listing inside Firecrawl's browser, one step a call. Firecrawl need not await a script,
// so a step marks the page as busy, and at its end leaves a report there for the next snapshot.
(options, install, installAgent) => {
  const BUSY = "data-gleanery-busy";
  const REPORT = "data-gleanery-report";
  const MAX_REQUESTS = 100;
  const { setTimeout, fetch } = window; // as they are before the agent watches them
  const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
  installAgent();
  const agent = window.__gleanery;

  // A click may load another document, in which the script and its state must be found again.
  const state = JSON.parse(sessionStorage.gleaneryState ?? "null") ?? {
    action: "open",
    moves: 0,
    actedAt: Date.now(),
    deadline: Date.now() + options.longest_tour,
  };
  let hasArrived = false;
  let hasEnded = false;
  let isLeaving = false;
  let hasChangedSinceReport = () => false;
  addEventListener("beforeunload", () => {
    isLeaving = true;
    sessionStorage.gleaneryState = JSON.stringify(state);
    sessionStorage.gleaneryScript = `(${install})(${JSON.stringify(options)})`;
  });

  // The requests since the last report. A status of null is no answer yet, and 0 a broken one.
  let requests = [];
  const note = (url, status = null) => {
    const request = { url: new URL(url, document.baseURI).href, status, action: state.action };
    requests.push(request);
    return request;
  };
  const drop = (request) => (requests = requests.filter((other) => other !== request));
  window.fetch = (resource, ...rest) => {
    const answer = fetch.call(window, resource, ...rest);
    const request = note(resource?.url ?? resource);
    const failed = (error) => (error?.name === "AbortError" ? drop(request) : (request.status = 0));
    answer
      .then(async (response) => {
        await response.clone().blob();
        request.status = response.status || 200; // an opaque answer shows none
      })
      .catch(failed);
    return answer;
  };
  const { open } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.open = function (method, url, ...rest) {
    const watch = () => {
      const request = note(url);
      this.addEventListener("abort", () => drop(request), { once: true });
      this.addEventListener("loadend", () => (request.status = this.status), { once: true });
    };
    this.addEventListener("loadstart", watch, { once: true });
    return open.call(this, method, url, ...rest);
  };
  // These come late, but also for a page that took its own reference to fetch before we ran.
  new PerformanceObserver((list) => {
    for (const { name, initiatorType, responseStatus } of list.getEntries()) {
      const isNew = !requests.some((request) => request.url === name);
      if (isNew && responseStatus >= 400 && /fetch|xmlhttp/.test(initiatorType)) note(name, responseStatus);
    }
  }).observe({ type: "resource", buffered: true });

  const select = ([css, searches]) => {
    const marks = searches.flatMap(([mark, among, text]) =>
      [...document.querySelectorAll(among)]
        .filter((element) => element.textContent.replace(/\s+/g, " ").includes(text))
        .map((element) => [element, mark]),
    );
    marks.forEach(([element, mark]) => element.setAttribute(mark, ""));
    const found = [...document.querySelectorAll(css)];
    marks.forEach(([element, mark]) => element.removeAttribute(mark));
    return found;
  };
  const items = () => select(options.items);
  const contents = () =>
    items().map((item) => {
      const addressed = [item, ...item.querySelectorAll("a")];
      return item.textContent + addressed.map((element) => element.getAttribute("href"));
    });
  const watchingItems = () => {
    const before = contents();
    const known = new Set(before);
    return () => {
      const now = contents();
      return now.length > before.length || now.some((content) => !known.has(content));
    };
  };

  // The elements that show the next page's number, in a row with the number of this one.
  const nextNumbers = () => {
    const here = options.first_number + state.moves;
    const shows = (element, number) => element.textContent.trim() === String(number);
    const rows = items();
    const inRow = (element) => {
      let box = element;
      while (box.parentElement && shows(box, here + 1)) box = box.parentElement;
      const texts = [...box.childNodes].flatMap((node) => node.textContent.split(/\D+/));
      return box.textContent.replace(/\s/g, "").length < 300 && texts.includes(String(here));
    };
    return [...document.querySelectorAll("a, button, li, span, div, td")].filter(
      (element) =>
        shows(element, here + 1) &&
        !element.querySelector("a, button") &&
        !rows.some((row) => row.contains(element)) &&
        inRow(element),
    );
  };

  // Waits until the page is calm. One that has brought nothing gets `patience` milliseconds more,
  // for the work that we cannot see, such as a timer that was set before we ran.
  const settle = async (hasBrought, patience, deadline) => {
    const start = Date.now();
    let [calm, last, busyAt] = [0, null, start];
    while (Date.now() < deadline) {
      const brought = hasBrought();
      const pulse = await agent.pulse(brought ? 600 : 5000);
      const isAsking = requests.some((request) => request.status === null);
      if (isLeaving || isAsking || pulse.timers || !pulse.parsed) [calm, busyAt] = [0, Date.now()];
      else if (pulse.changes === last || Date.now() - busyAt > 2000) calm++;
      last = pulse.changes;
      if (calm >= 2 && (brought || Date.now() - start >= patience)) break;
    }
    return hasBrought();
  };

  const takeTurn = async (action) => {
    await sleep(state.actedAt + options.pace - Date.now());
    state.action = action;
    return Date.now() + options.longest_try;
  };

  const advance = async () => {
    if (!hasArrived) {
      hasArrived = true;
      const [page] = performance.getEntriesByType("navigation");
      if (state.action !== "open") {
        state.moves++;
        note(page.name, page.responseStatus || 200);
      }
      await settle(() => items().length > 0, 2 * options.patience, Date.now() + options.longest_try);
      return { outcome: state.action };
    }
    if (!items().length) return { outcome: "end" };
    if (state.moves >= (options.most_moves ?? Infinity) || Date.now() > state.deadline) return { outcome: "halt" };
    let deadline = await takeTurn("click");
    // Items that came late get a snapshot before a click can replace them.
    if (hasChangedSinceReport()) {
      await settle(() => true, 0, deadline);
      return { outcome: "wait" };
    }
    const hasBrought = watchingItems();
    const moved = (outcome) => (state.moves++, { outcome });
    const named = options.control ? select(options.control) : [];
    const click = (elements) =>
      agent.click(elements.map((element) => element.querySelector("a, button, input") ?? element));
    const clicked = click(named) || (options.first_number !== null && click(nextNumbers()));
    if (clicked) {
      state.actedAt = Date.now();
      if (await settle(hasBrought, options.patience, deadline)) return moved("click");
      if (isLeaving) return { outcome: "wait" };
    }

    deadline = await takeTurn("scroll");
    state.actedAt = Date.now();
    while (Date.now() < deadline) {
      const isAtBottom = !(await agent.scroll(items().slice(-200)));
      if (await settle(hasBrought, isAtBottom ? options.patience : 0, deadline)) return moved("scroll");
      if (isAtBottom) return { outcome: "end", clicked };
    }
    return { outcome: "wait" };
  };

  window.__gleaneryStep = () => {
    if (hasEnded) return;
    const root = document.documentElement;
    root.removeAttribute(REPORT);
    root.setAttribute(BUSY, "");
    advance()
      .then((report) => {
        // Never twice in a row, or a clock in the items would hold up every step.
        hasChangedSinceReport = report.outcome === "wait" ? () => false : watchingItems();
        return report;
      })
      .catch((error) => ({ outcome: "error", error: String(error) }))
      .then((report) => {
        hasEnded = ["end", "halt", "error"].includes(report.outcome);
        const failedFirst = requests.splice(0).sort((a, b) => (b.status !== 200) - (a.status !== 200));
        report.requests = failedFirst.slice(0, MAX_REQUESTS);
        root.setAttribute(REPORT, encodeURIComponent(JSON.stringify(report)));
        root.removeAttribute(BUSY);
      });
  };
};
