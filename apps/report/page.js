const root = document.documentElement;
root.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
document.getElementById("theme").onclick = () => root.classList.toggle("dark");

for (const replay of document.querySelectorAll(".replay")) {
  const frames = replay.dataset.frames.split(";").map((frame) => frame.split("|"));
  const [low, high] = [Number(replay.dataset.low), Number(replay.dataset.high)];
  const paths = [...replay.querySelectorAll("path")];
  const firstPaths = paths.map((path) => path.getAttribute("d"));
  const [status, ...readouts] = replay.querySelectorAll("output");
  const bars = replay.querySelectorAll("progress");
  const slider = replay.querySelector("input");
  const button = replay.querySelector("button");
  let timer = null;

  const show = () => {
    const [total, leanings, ...shapes] = frames[slider.value];
    paths.forEach((path, i) => path.setAttribute("d", shapes[i] || firstPaths[i]));
    leanings.trim().split(" ").forEach((hundredths, i) => {
      bars[i].value = (hundredths / 100 - low) / (high - low);
      readouts[i].value = (hundredths / 100).toFixed(2);
    });
    status.value = `step ${slider.value}, return ${total}`;
  };
  const atEnd = () => Number(slider.value) === frames.length - 1;
  const pause = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const advance = () => {
    slider.stepUp();
    show();
    if (atEnd()) pause();
  };
  button.onclick = () => {
    if (timer !== null) return pause();
    if (atEnd()) slider.value = 0;
    timer = setInterval(advance, 33);
    button.textContent = "Pause";
  };
  slider.oninput = () => {
    pause();
    show();
  };
  show();
}
