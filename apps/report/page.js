// What the reader has chosen. It outlasts a reload, which a running job's page does by itself.
const chosen = history.state ?? {};
function remember(name, value) {
  chosen[name] = value;
  history.replaceState(chosen, "");
}

// As readable() in table.cpp: about four digits.
function readable(value) {
  if (Math.abs(value) >= 1000 && Math.abs(value) < 1e13) return Math.round(value).toLocaleString("en");
  const rounded = Number(value.toPrecision(4));
  return rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e13)
    ? rounded.toExponential()
    : String(rounded);
}

const root = document.documentElement;
root.classList.toggle("dark", chosen.dark ?? matchMedia("(prefers-color-scheme: dark)").matches);
document.getElementById("theme").onclick = () => remember("dark", root.classList.toggle("dark"));

// A page from a file cannot ask whether the file has changed, so it loads it again, but not under
// the reader's hands.
const following = document.getElementById("following");
if (following) {
  const minutes = Math.floor((Date.now() / 1000 - following.dataset.written) / 60);
  if (minutes >= 2) {
    following.querySelector("output").value = `No news for ${minutes} minutes: it may have been killed.`;
  }
  let timer;
  const reloadAfter = (milliseconds) => {
    clearTimeout(timer);
    timer = setTimeout(() => location.reload(), milliseconds);
  };
  for (const event of ["pointermove", "pointerdown", "keydown", "wheel"]) {
    addEventListener(event, () => reloadAfter(5000), { passive: true });
  }
  reloadAfter(2000);
}
