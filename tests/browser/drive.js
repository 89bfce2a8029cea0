// Appended to a report: uses it as a reader would, and leaves a verdict on <body>.
(async () => {
  const problems = [];
  const expect = (holds, what) => holds || problems.push(what);
  const wait = (ms) => new Promise((done) => setTimeout(done, ms));

  const replays = document.querySelectorAll(".replay");
  expect(replays.length === 2, "two replays");
  const [slider, button, pole] = ["input", "button", "path:last-child"].map((s) => replays[1].querySelector(s));
  const upright = pole.getAttribute("d");
  button.click();
  await wait(500);
  button.click();
  const step = Number(slider.value);
  await wait(200);
  expect(step > 5 && Number(slider.value) === step, "play and pause");

  slider.value = 300;
  slider.dispatchEvent(new Event("input"));
  expect(pole.getAttribute("d") !== upright, "scrubbing moves the pole");
  expect(replays[1].querySelector("output").value === "step 300, return 300", "the readout");
  const chances = [...replays[1].querySelectorAll("progress")].map((bar) => bar.value);
  expect(Math.abs(chances[0] + chances[1] - 1) < 0.02, "the probabilities");

  const paper = () => getComputedStyle(document.querySelector(".paper")).fill;
  const before = paper();
  document.getElementById("theme").click();
  expect(paper() !== before, "the theme reaches the charts");
  expect(performance.getEntriesByType("resource").length === 0, "nothing is fetched");
  expect(document.documentElement.scrollWidth <= innerWidth, "nothing sticks out");
  document.body.dataset.verdict = problems.join("; ") || "ok";
})();
