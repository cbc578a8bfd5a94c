// Finds consent banners, and the button in each that declines. Part of the page agent.
// CONSENT_WORDS holds the patterns that consent.py makes of consent.toml.

const [CONSENT_TOPIC, DECLINES, ACCEPTS] = ["topic", "decline", "accept"].map((name) => new RegExp(CONSENT_WORDS[name], "i"));
const BUTTON = "button, a, [role=button], [onclick], input[type=button], input[type=submit]";
const LONGEST_BANNER = 4000;
const LONGEST_WALL = 1500;

// The text that shows in an element. `enters` may leave parts out.
const shownText = (root, enters = () => true) => {
  const isRead = (element) => !element.matches("script, style, noscript") && enters(element) && !isUndisplayed(element);
  const textOf = (node) => (node.nodeType === Node.TEXT_NODE ? node.data : "");
  const holders = descendants(root, renderedChildren, isRead).filter(isRead);
  return holders.flatMap(renderedChildren).map(textOf).join(" ").replace(/\s+/g, " ").trim();
};

const labelOf = (button) => {
  const text = button.textContent.length > 200 ? "" : shownText(button) || button.value || button.ariaLabel || "";
  return String(text).replace(/[’‘]/g, "'").replace(/[\s.,!×✕→>]+/g, " ").trim();
};

const isOverlay = (element) =>
  element.matches("dialog, [role=dialog], [role=alertdialog], [aria-modal=true]") ||
  /fixed|sticky/.test(getComputedStyle(element).position);

// A banner is a short text on the topic that floats over the page, or is all that the page shows.
// Neither a link to a cookie policy nor a "Reject" in each row of a list makes one.
const bannerAround = (button, isShortPage) => {
  if (!isShortPage && !lineage(button).some(isOverlay)) return null;
  let isOnTopic = false;
  for (const holder of lineage(button).slice(1, -1)) {
    const text = shownText(holder, (element) => !element.matches("a[href]"));
    if (text.length > LONGEST_BANNER) return null;
    isOnTopic ||= CONSENT_TOPIC.test(text) || (holder !== document.body && /cookie/i.test(holder.id + holder.classList));
    const isWall = holder === document.body && isShortPage;
    if (isOnTopic && (isOverlay(holder) || isWall)) return holder;
  }
  return null;
};

// Each banner that shows, with its button that declines, or with null if it has none.
const findBanners = () => {
  const elements = document.body ? descendants(document.body) : [];
  const buttons = elements.filter((element) => element.matches(BUTTON) && element.checkVisibility());
  const labelled = buttons.map((button) => ({ button, label: labelOf(button) }));
  const answers = labelled.filter(({ label }) => DECLINES.test(label) || ACCEPTS.test(label));
  const isShortPage = answers.length > 0 && shownText(document.body).length <= LONGEST_WALL;
  const banners = new Map();
  for (const { button, label } of answers) {
    const isOfEachRow = answers.filter((other) => other.label === label).length > 2;
    const banner = isOfEachRow ? null : bannerAround(button, isShortPage);
    if (banner) banners.set(banner, banners.get(banner) ?? (DECLINES.test(label) ? button : null));
  }
  // With nothing to decline, it may be any short page that mentions cookies.
  if (!banners.get(document.body)) banners.delete(document.body);
  return banners;
};
