// Keeps the page of a running job up to date, in place. A page from a file may not fetch, but it
// may load a script and a frame. So the job's heartbeat is a script (apps/run/folder.hpp), and
// the newer page is loaded in a hidden frame, from which this same file posts it back.
export {};

/** @type {(node: Node) => string} What a node is known by, from one version to the next. */
const keyOf = (node) => node.nodeName + (node instanceof Element ? (node.getAttribute("data-key") ?? node.classList[0]) : "");

/** @type {(old: Node, next: Node) => void} Makes `old` like `next`, keeping each node that is in both. */
function patch(old, next) {
  if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
  if (!(old instanceof Element && next instanceof Element) || old.isEqualNode(next) || old.matches(".readout")) return;
  for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) old.setAttribute(name, value);
  const spare = Map.groupBy(old.childNodes, keyOf);
  const pairs = [...next.childNodes].map((child) => [spare.get(keyOf(child))?.shift() ?? child, child]);
  for (const child of [...spare.values()].flat()) child.remove();
  pairs.forEach(([kept, child], i) => {
    if (old.childNodes[i] !== kept) old.insertBefore(kept, old.childNodes[i] ?? null);
    patch(kept, child);
  });
}

/** @type {(old: Element, next: Element) => void} Patches, and keeps what the reader is looking at in its place. */
function update(old, next) {
  const focused = document.activeElement;
  const anchors = [...old.querySelectorAll(":focus, section > :not(.figures), figure")]
    .map((element) => ({ element, box: element.getBoundingClientRect() }))
    .filter(({ box }) => scrollY > 0 && box.bottom > 0 && box.top < innerHeight);
  patch(old, next);
  document.dispatchEvent(new Event("redraw"));
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  const anchor = anchors.find(({ element }) => element === focused) ?? anchors.find(({ element }) => element.isConnected);
  if (anchor?.element.isConnected) scrollBy(0, anchor.element.getBoundingClientRect().top - anchor.box.top);
}

/** @type {(tag: "script" | "iframe", url: string) => Promise<string>} What the file had to say, if anything. */
function load(tag, url) {
  const element = Object.assign(document.createElement(tag), { name: "newer", hidden: true, src: `${url}?${Date.now()}` });
  return new Promise((resolve) => {
    onmessage = (event) => event.source === window[0] && resolve(event.data);
    element.onload = element.onerror = () => setTimeout(resolve, tag === "script" ? 0 : 1000, element.dataset.time ?? "");
    setTimeout(resolve, 30000, "");
    document.body.append(element);
  }).finally(() => element.remove());
}

/** @type {(main: Element, news: Element) => Promise<void>} `news` is what a screen reader announces. */
async function follow(main, news) {
  let [lastBeat, heardAt] = ["", Date.now()];
  while (main.querySelector("#running")) {
    // The first beat is dated by the job's clock. After that, only this machine's clock counts.
    const beat = (await load("script", "heartbeat.js")) || lastBeat;
    if (beat !== lastBeat) heardAt = lastBeat ? Date.now() : Math.min(Date.now(), 1000 * Number(beat));
    lastBeat = beat;
    const isSilent = Date.now() - heardAt > 6000;

    const next = document.createElement("main");
    next.innerHTML = (await load("iframe", location.href.split(/[?#]/)[0])) || main.innerHTML;
    const running = next.querySelector("#running");
    if (running && isSilent) {
      running.className = "banner bad";
      running.innerHTML = "<b>No longer running.</b> It was killed or suspended, or cannot be reached. This is how far it came.";
    }
    update(main, next);

    const [heading, state, banner] = ["h1", ".banner b", ".banner"].map((name) => main.querySelector(name)?.textContent ?? "");
    const text = !running ? `The work is over. ${banner}` : isSilent ? banner : "";
    if (news.textContent !== text) news.textContent = text;
    document.title = text ? `${state || "Finished."} ${heading}` : heading;
    await new Promise((resolve) => setTimeout(resolve, 2000));
  }
}

const [main, news] = document.querySelectorAll("main, #news");
if (window.name === "newer") parent.postMessage(main.innerHTML, location.protocol === "file:" ? "*" : "/");
else follow(main, news);
