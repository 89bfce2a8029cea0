
// The player of one episode. replay_html.cpp says what data-frames holds.
function connectReplay(replay) {
  const frames = replay.dataset.frames.split(";").map((frame) => frame.split("|"));
  const [picture, slider, button, speed, status] = [
    "svg", "input", "button", "select", ".controls output",
  ].map((name) => replay.querySelector(name));
  const photos = [...replay.querySelectorAll("img")];
  const bars = [...replay.querySelectorAll("progress")];
  const atEnd = () => slider.valueAsNumber === frames.length - 1;
  let timer = null;

  const pathOf = (stroke, i) => {
    const [ink, width, data] = (stroke || frames[0][2 + i]).split(",");
    const path = document.createElementNS(picture.namespaceURI, "path");
    path.setAttribute("class", `c${ink}`);
    path.setAttribute("stroke", "currentColor");
    path.setAttribute("stroke-width", width);
    path.setAttribute("d", data);
    return path;
  };
  const show = () => {
    const step = slider.valueAsNumber;
    const [total, values, ...strokes] = frames[step];
    picture?.replaceChildren(...strokes.map(pathOf));
    const latest = photos.findLast((photo) => photo.dataset.step <= step);
    for (const photo of photos) photo.style.display = photo === latest ? "" : "none";
    values.trim().split(" ").map(Number).forEach((value, i) => {
      const { low, high } = bars[i].dataset;
      bars[i].value = Number.isFinite(value) && high - low > 0 ? (value - low) / (high - low) : 0;
      bars[i].nextElementSibling.value = readable(value);
    });
    status.value = `step ${step} of ${frames.length - 1}, return ${readable(Number(total))}`;
  };
  const pause = () => {
    clearTimeout(timer);
    timer = null;
    button.textContent = "Play";
  };
  const playOn = () => {
    show();
    if (atEnd()) return pause();
    button.textContent = "Pause";
    timer = setTimeout(() => {
      slider.stepUp();
      playOn();
    }, 1000 / speed.value);
  };
  button.onclick = () => {
    if (timer !== null) return pause();
    if (atEnd()) slider.value = 0;
    playOn();
  };
  slider.oninput = () => {
    pause();
    show();
  };
  show();
}

document.querySelectorAll(".replay").forEach(connectReplay);
