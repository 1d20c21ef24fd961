"""Times one more size of a loaded model from Python, and prints its rows of docs/explanation/performance.md.

Run it on an idle machine, with the built module on the path: `PYTHONPATH=build/python benchmarks/python_speed.py`.
"""

import argparse
import time
from collections.abc import Callable
from statistics import median

import ledge

TARGET_MS = 0.2


def milliseconds_a_size(figure_at: Callable[[int], object], widths: range) -> float:
    """The median over five passes of the mean over `widths`."""

    def one_pass() -> float:
        start = time.perf_counter()
        for width in widths:
            figure_at(width)
        return (time.perf_counter() - start) / len(widths) * 1e3

    return median(one_pass() for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mobilenet", default="mobilenet_v2", help="a file in place of the built-in example")
    model = ledge.Model(parser.parse_args().mobilenet)
    coral = ledge.Hardware("coral-usb")

    typed = milliseconds_a_size(lambda w: ledge.evaluate(model, coral, width=w).totals.macs, range(32, 5032))
    whole = milliseconds_a_size(lambda w: ledge.estimate(model, config=coral, width=w)["macs"], range(32, 5032, 50))
    target = f"under {TARGET_MS} ms{'' if typed < TARGET_MS else ' (missed)'}"
    print("| measurement | result | target |\n|---|---|---|")
    print(f"| from Python, `evaluate` of one more size of a loaded MobileNetV2 | {typed:.3f} ms | {target} |")
    print(f"| the same with `estimate`, which builds the whole report | {whole:.1f} ms | |")


if __name__ == "__main__":
    main()
