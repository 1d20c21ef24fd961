"""Ctrl-C and progress, in a simulation that would take far longer than any test."""

import _thread
import os
import pty
import signal
import subprocess
import threading

import pytest

import ledge

LONG_RUN = {"config": "gemmini-firesim", "size": 1792, "engine": "systemc"}
FLAGS = [f"--{name}={value}" for name, value in LONG_RUN.items()]


def test_a_long_run_shows_progress_and_ctrl_c_leaves_no_file(build, tmp_path):
    screen, terminal = pty.openpty()
    command = [build / "ledge", "estimate", "resnet50", *FLAGS, "--html", "report.html"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"tiles, about" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        while b"interrupted" not in shown:
            shown += os.read(screen, 1000)
        assert (process.communicate()[0], process.returncode) == (b"", 130)
    assert list(tmp_path.iterdir()) == []


def test_an_interrupted_run_frees_the_kernel_for_the_next():
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        ledge.estimate("resnet50", **LONG_RUN)
    assert ledge.estimate("small_cnn", config="gemmini", engine="systemc")["cycles"]["total"] > 0
