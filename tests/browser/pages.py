"""Measures every kind of page at three widths in both themes, and then works its controls."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from chromium import Chromium

WIDTHS = (360, 390, 1440)
PAGES = {
    "run": "tapewalk train --algo ppo",
    "continuous": "tapewalk train --env MountainCarContinuous-v0 --algo a2c --steps 3000",
    "short": "tapewalk train --episodes 3",
    "diverged": "test_program train --env Faulty",
    "no-drawing": "example_puck train --steps 2000",
    "growing": "test_program train --env Growing --episodes 5",
    "filmed": "test_program train --env Filmed --episodes 5",
    "comparison": "tapewalk compare --steps 8000 --seeds 4 --eval-episodes 5 --vary algo=reinforce,"
    "a2c,ppo --vary normalize-observations=true,false",
    "estimators": "tapewalk estimators --env ShortCorridor --episodes 2000 --mistakes",
    "reproduction": "tapewalk reproduce figure-2.5",
    "reason": "tapewalk reason --width 16 --imitation-steps 30 --grpo-steps 10 --epochs 2",
    "tokens": "tapewalk estimators --tokens",
}


def page_of(name: str) -> Path:
    return Path(name, "report.html").absolute()


def measure(browser: Chromium, name: str, screenshots: Path | None) -> None:
    script = Path(__file__).with_name("measure.js").read_text()
    for theme in ("light", "dark"):
        browser.open(page_of(name), theme)
        assert browser.js("document.documentElement.className") == theme.replace("light", "")
        for width in WIDTHS:
            browser.resize(width)
            if screenshots:
                browser.screenshot(screenshots / f"{name}-{width}-{theme}.png")
            problems = browser.js(script)
            assert not problems, f"{name} at {width} px, {theme}: {problems}"


def try_replay(browser: Chromium) -> None:
    after = ".replay:last-child"
    browser.resize(390)
    browser.open(page_of("run"))
    pole = f"document.querySelector('{after} path:last-child').getAttribute('d')"
    upright = browser.js(pole)
    browser.drag(f"{after} input", 0.02, 0.6)
    status = browser.text(f"{after} .controls output")
    found = re.fullmatch(r"step (\d+) of 500, return \1", status)
    assert found and 280 < int(found[1]) < 320 and browser.js(pole) != upright, status
    chances = browser.js(f"[...document.querySelectorAll('{after} progress')].map(b => b.value)")
    assert abs(chances[0] + chances[1] - 1) < 0.01, chances

    step = f"document.querySelector('{after} input').valueAsNumber"
    browser.click(f"{after} button")
    browser.wait_until(f"{step} > 325")
    browser.click(f"{after} button")
    paused_at = browser.js(step)
    time.sleep(0.2)
    assert browser.js(step) == paused_at
    assert browser.js("document.querySelector('.replay select').value") in ("3", "10")
    for words in ("Keep the pole up", "push left", "time ran out", "leaned past", "mark is 475"):
        assert words in browser.text("main"), words


def try_own_pictures(browser: Chromium) -> None:
    browser.open(page_of("growing"))
    strokes = "document.querySelector('.replay svg').children.length"
    assert browser.js(strokes) == 1
    browser.drag(".replay input", 0.02, 0.99)
    assert browser.js(strokes) == 6
    browser.open(page_of("filmed"))
    browser.drag(".replay input", 0.02, 0.99)
    photos = "[...document.querySelector('.replay').querySelectorAll('img')]"
    shown = photos + ".filter(i => i.offsetWidth)"
    assert browser.js(shown + ".map(i => [i.dataset.step, i.naturalWidth])") == [["5", 1]]


def try_readout(browser: Chromium) -> None:
    """A run of three episodes has a point for each, so the readout must give the log's rows."""
    rows = [line.split(",") for line in Path("short/episodes.csv").read_text().split()[1:]]
    expected = [f"environment steps {row[1]}: {row[2]}" for row in rows]
    browser.open(page_of("short"))
    browser.hover(".plot", 0.99)
    assert browser.text(".readout") == expected[2]
    browser.touch(".plot", 0.01)
    assert browser.text(".readout") == expected[0]
    browser.js("document.querySelector('.plot').focus()")
    browser.press("ArrowRight")
    assert browser.text(".readout") == expected[1]
    assert "Last 3 training episodes" in browser.text("main")
    assert "Not solved" in browser.text(".banner")


def try_command(browser: Chromium) -> None:
    """Pasted into a shell that does not have the program on its PATH."""
    browser.open(page_of("short"))
    browser.click("pre")
    line = browser.js("getSelection().toString()").strip() + " --out pasted"
    subprocess.run(line, shell=True, check=True, capture_output=True, env={"PATH": os.defpath})
    assert Path("pasted/episodes.csv").read_text() == Path("short/episodes.csv").read_text()


def try_legend(browser: Chromium) -> None:
    browser.resize(1440)
    browser.open(page_of("comparison"), "dark")
    browser.hover(".plot", 0.5)
    entries = "[...document.querySelector('.legend').children]"
    values = browser.js(entries + ".map(entry => entry.lastChild.value)")
    assert len(values) == 6 and all(float(value) > 0 for value in values), values
    browser.click(".legend button:nth-child(2)")
    lines = "[...document.querySelector('.chart').querySelectorAll('[data-points]')]"
    strong = browser.js(lines + ".map(line => getComputedStyle(line).opacity === '1')")
    assert strong == [False, True, False, False, False, False], strong


def try_following(browser: Chromium, name: str, line: str, screenshots: Path | None) -> None:
    command = f"exec {line} --threads 1 --steps 1e11 --out {name}"
    with subprocess.Popen(command, shell=True, stderr=subprocess.DEVNULL) as job:
        try:
            while not page_of(name).exists():
                assert job.poll() is None, line
                time.sleep(0.01)
            browser.open(page_of(name))
            browser.js("document.getElementById('theme').click()")
            browser.wait_until("document.querySelector('.chart')")
            browser.wait_until("following.innerText.includes(' left')")
            assert browser.js("document.documentElement.className") == "dark"
            if screenshots:
                browser.screenshot(screenshots / f"{name}-live.png")
        finally:
            job.send_signal(signal.SIGINT)
    browser.wait_until("document.body.innerText.includes('Stopped and saved')")
    measure(browser, name, screenshots)


def try_recording() -> None:
    played = subprocess.check_output(["bin/tapewalk", "play", "short"], text=True)
    steps = re.search(r"ends after (\d+) steps", played)
    assert steps
    for file in ("film.gif", "film.mp4"):
        subprocess.check_output(["bin/tapewalk", "play", "short", "--record", file])
        probe = "ffprobe -v error -count_frames -show_entries stream=width,nb_read_frames -of csv"
        found = subprocess.check_output([*probe.split(), file], text=True)
        assert found.strip() == f"stream,600,{int(steps[1]) + 1}", found


def main() -> None:
    programs = Path(sys.argv[1]).absolute().parent
    screenshots = Path(sys.argv[2]).absolute() if len(sys.argv) > 2 else None
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.symlink(programs, "bin")
        for name, line in PAGES.items():
            ended = subprocess.run(f"bin/{line} --out {name}", shell=True, capture_output=True)
            assert ended.returncode == (name == "diverged"), ended.stderr.decode()
        try_recording()
        browser = Chromium(Path(scratch, "profile"))
        try:
            for name in PAGES:
                measure(browser, name, screenshots)
            for trial in (try_replay, try_own_pictures, try_readout, try_command, try_legend):
                trial(browser)
            try_following(browser, "stopped-run", "bin/tapewalk train", screenshots)
            try_following(browser, "stopped-grid", "bin/tapewalk compare", screenshots)
            assert not browser.errors, json.dumps(browser.errors)
        finally:
            browser.close()
    print("browser: ok")


if __name__ == "__main__":
    main()
