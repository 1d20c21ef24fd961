"""Opens the HTML reports in headless Chromium, works them as a reader would, and checks what they then show."""

import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
HOSTILE_NAME = "</script><b id=injected>"

# Runs before the page's own scripts, so that it sees their errors. The answer is left in the document.
HARNESS = """<script>
const errors = [];
addEventListener("error", (event) => errors.push(event.message));
const pause = () => new Promise((resume) => setTimeout(resume, 50));
const all = (query) => [...document.querySelectorAll(query)];
function click(chart, x) {
  const box = chart.over.getBoundingClientRect();
  const at = { clientX: box.left + chart.valToPos(x, "x"), clientY: box.top + 40, bubbles: true };
  for (const type of ["mousemove", "mousedown", "mouseup", "click"]) chart.over.dispatchEvent(new MouseEvent(type, at));
}
addEventListener("load", async () => {
  await pause();
  const seen = await (async () => { STEPS })().catch((error) => errors.push(String(error)));
  await pause();
  if (document.getElementById("injected")) errors.push("a layer's name became markup");
  const answer = document.body.appendChild(document.createElement("output"));
  answer.textContent = JSON.stringify({ errors, seen });
});
</script>"""

# The arguments of ledge, what to do in the page, and what that must return.
CASES: list[tuple[str, str, object]] = [
    (
        "sweep MODEL --width 790:810",
        """click([...charts][0], 801);
           const text = document.getElementById("cliff").textContent;
           return [text.includes("From width 800 to 801"), text.includes("'</script><b id=injected>'")];""",
        [True, True],
    ),
    (
        "sweep MODEL --width 400:1000",
        """all("button.card")[0].click();
           await pause();
           return liveCharts().map((chart) => chart.scales.x.max - chart.scales.x.min <= 48);""",
        [True, True],
    ),
    (
        "sweep unet --width 64:128:4 --height 64:128:8 --pareto latency,input_elements",
        """const heights = all("select")[0];
           heights.selectedIndex = 8;
           heights.dispatchEvent(new Event("change"));
           await pause();
           return [all("canvas").length, liveCharts()[1].data[1].filter((latency) => latency === null).length];""",
        [4, 8],
    ),
    (
        "sweep small_cnn --config systolic-32x32 --set array.rows=8,16,32 --set clock=1GHz,2GHz",
        "return all('tbody tr').length - all('.u-legend tbody tr').length;",
        6,
    ),
    (
        "estimate MODEL --width 801",
        """all("th button").find((button) => button.textContent === "cached").click();
           return [charts.size, all(".scroll tbody tr")[0].cells[1].textContent];""",
        [1, HOSTILE_NAME],
    ),
    (
        "compare MODEL --config coral-usb --config coral-pcie",
        """all("details.fold")[1].open = true;
           await pause();
           return [all("canvas").length, all("pre")[0].textContent.includes("coral-pcie")];""",
        [1, True],
    ),
]


def browse(chromium: str, page: Path, steps: str) -> dict[str, object]:
    harness = HARNESS.replace("STEPS", steps.replace("</", "<\\/"))
    page.write_text(page.read_text(encoding="utf-8").replace("<main>", harness + "<main>", 1), encoding="utf-8")
    command = [chromium, "--headless", "--no-sandbox", "--disable-background-networking", "--window-size=1200,900"]
    command += [f"--user-data-dir={page.parent / 'profile'}", "--virtual-time-budget=5000", "--dump-dom", page.as_uri()]
    document = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    answer = re.search(r"<output>(.*)</output>", document)
    return dict(json.loads(html.unescape(answer[1]))) if answer else {"errors": ["the page never finished"]}


def main(ledge: str) -> int:
    chromium = shutil.which("chromium")
    if chromium is None:
        print("skipped: needs chromium")
        return SKIPPED
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        model, page = Path(folder, "model.yaml"), Path(folder, "page.html")
        example = subprocess.run([ledge, "list", "text_reader"], capture_output=True, text=True, check=True).stdout
        model.write_text(example.replace("name: flatten", f"name: '{HOSTILE_NAME}'"))
        for arguments, steps, expected in CASES:
            words = [str(model) if word == "MODEL" else word for word in arguments.split()]
            subprocess.run([ledge, *words, "--html", str(page)], stdout=subprocess.DEVNULL, check=True)
            found = browse(chromium, page, steps)
            passed = found == {"errors": [], "seen": expected}
            print(f"ok: {arguments}" if passed else f"FAILED: {arguments}: {found}, not {expected}")
            failures += not passed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
