
// Gives a line chart its readout, by pointer or arrow keys, and lets its legend pick out a curve.
function connectChart(chart) {
  const [plot, cursor, readout] = [".plot", ".cursor", ".readout"].map((name) => chart.querySelector(name));
  const curves = [...chart.querySelectorAll("[data-points]")].map((line) => ({
    // A point is [percent of the width, x, y].
    points: line.dataset.points.split(",").map((point) => point.split(" ").map(Number)),
    output: chart.querySelector(`button[data-curve="${line.dataset.curve}"] output`),
  }));
  const stops = [...new Map(curves.flatMap((curve) => curve.points))].sort((a, b) => a[0] - b[0]);
  let current = stops.length - 1;

  // Straight between the curve's points, and nothing beyond its ends.
  const heightAt = (points, place) => {
    const after = points.findIndex((point) => point[0] >= place);
    if (points[after]?.[0] === place) return readable(points[after][2]);
    if (after < 1) return "-";
    const [a, b] = [points[after - 1], points[after]];
    return readable(a[2] + ((b[2] - a[2]) * (place - a[0])) / (b[0] - a[0]));
  };
  const show = (index) => {
    current = Math.max(0, Math.min(index, stops.length - 1));
    const [place, x] = stops[current];
    cursor.hidden = false;
    cursor.style.left = `${place}%`;
    readout.value = `${chart.querySelector(".x-title").textContent} ${readable(x)}`;
    for (const { points, output } of curves) {
      if (output) output.value = heightAt(points, place);
      else readout.value += `: ${heightAt(points, place)}`;
    }
  };

  readout.value = "Point, touch or use arrow keys to read values.";
  plot.onpointerdown = plot.onpointermove = (event) => {
    const box = plot.getBoundingClientRect();
    const distances = stops.map(([place]) => Math.abs(box.left + (box.width * place) / 100 - event.clientX));
    show(distances.indexOf(Math.min(...distances)));
  };
  plot.onkeydown = (event) => {
    const stride = Math.ceil(stops.length / 160);
    const move = { ArrowLeft: -stride, ArrowRight: stride, Home: -Infinity, End: Infinity }[event.key];
    if (move === undefined) return;
    event.preventDefault();
    show(current + move);
  };
  for (const button of chart.querySelectorAll(".legend button")) {
    button.onclick = () => pickOut(chosen.curve === nameOf(button) ? null : nameOf(button));
  }
}

const nameOf = (button) => button.querySelector("span").textContent;

// Fades the other curves, in every chart that has one of this name.
function pickOut(name) {
  remember("curve", name);
  for (const chart of document.querySelectorAll(".chart")) {
    const buttons = [...chart.querySelectorAll(".legend button")];
    const picked = buttons.find((button) => nameOf(button) === name);
    for (const button of buttons) button.setAttribute("aria-pressed", button === picked);
    for (const shape of chart.querySelectorAll("g")) {
      shape.classList.toggle("faded", picked !== undefined && shape.dataset.curve !== picked.dataset.curve);
    }
  }
}

document.querySelectorAll(".chart:has([data-points])").forEach(connectChart);
pickOut(chosen.curve);
