// The player of one episode. It moves only when the reader asks.
export {};

/** @type {WeakSet<Element>} */
const connected = new WeakSet();

/** @param {Element} replay replay.cpp says what its data-frames holds. */
function connect(replay) {
  const [slider, button, speed] = [replay.querySelector("input"), replay.querySelector("button"), replay.querySelector("select")];
  if (connected.has(replay) || !slider || !button || !speed) return;
  connected.add(replay);
  const frames = (replay.getAttribute("data-frames") ?? "").split(";").map((frame) => frame.split("|"));
  const [picture, photos] = [replay.querySelector("svg"), [...replay.querySelectorAll("img")]];
  const atEnd = () => slider.valueAsNumber === frames.length - 1;
  let timer = 0;

  const show = () => {
    const step = slider.valueAsNumber;
    const [total, gauges, ...strokes] = frames[step];
    const paths = strokes.map((stroke, i) => (stroke || frames[0][2 + i]).split(","));
    if (picture) picture.innerHTML = paths.map(([ink, width, data]) => `<path class="c${ink}" fill="none" stroke-width="${width}" d="${data}"/>`).join("");
    const latest = photos.findLast((photo) => Number(photo.dataset.step) <= step);
    for (const photo of photos) photo.hidden = photo !== latest;
    const values = gauges.split(" ");
    replay.querySelectorAll("i").forEach((bar, i) => bar.style.setProperty("--value", values[2 * i]));
    replay.querySelectorAll("data").forEach((number, i) => (number.textContent = values[2 * i + 1]));
    slider.ariaValueText = `step ${step} of ${frames.length - 1}, return ${total}`;
    speed.nextElementSibling?.replaceChildren(slider.ariaValueText);
  };
  /** @param {boolean} goesOn */
  const play = (goesOn) => {
    clearTimeout(timer);
    show();
    timer = goesOn && !atEnd() ? window.setTimeout(() => (slider.stepUp(), play(true)), 1000 / Number(speed.value)) : 0;
    button.textContent = timer ? "Pause" : "Play";
  };
  button.onclick = () => {
    if (atEnd()) slider.value = "0";
    play(!timer);
  };
  slider.oninput = () => play(false);
  show();
}

const connectAll = () => document.querySelectorAll(".replay").forEach(connect);
document.addEventListener("redraw", connectAll);
connectAll();
