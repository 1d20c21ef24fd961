import re
import shlex
import subprocess
from pathlib import Path

import pytest


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_find_package_needs_one_header(source, build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert "#include <ledge/" not in (tmp_path / "prefix/include/ledge/ledge.hpp").read_text()
    run("cmake", "-S", source / "tests/package", "-B", tmp_path / "user", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")
    run("cmake", "--build", tmp_path / "user")
    typed_macs, macs, status, error = run(tmp_path / "user/uses_ledge").splitlines()
    assert (typed_macs, macs, status) == ("300774272", "300774272", "0")
    assert "800 and 808" in error


def test_the_example_platform_builds_and_shows_contention(source, build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    run("cmake", "-S", source / "examples/platform", "-B", tmp_path / "soc", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")
    run("cmake", "--build", tmp_path / "soc")
    printed = run(tmp_path / "soc/platform")
    alone, two, with_camera, on_data = map(int, re.findall(r"(\d+) cycles", printed))
    assert 1.05 * alone < two < with_camera == pytest.approx(on_data, rel=0.02)
    assert printed.strip() in (source / "docs/how-to/systemc-platform.md").read_text()


def test_deb_holds_all_that_a_report_needs(build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("*.deb")
    assert "libyaml-cpp" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    run(tmp_path / "root/usr/bin/ledge", "sweep", "text_reader", "--width", "790:810", "--html", "a.html", cwd=tmp_path)
    assert "uplot" in (tmp_path / "a.html").read_text()
    run(tmp_path / "root/usr/bin/ledge", "array", "6x10x7")
    assert (tmp_path / "root/usr/share/bash-completion/completions/ledge").exists()


def test_the_tarballs_folder_needs_only_the_c_library(build, tmp_path):
    for component in ("command", "libraries"):
        run("cmake", "--install", build, "--prefix", tmp_path / "first", "--component", component)
    folder = (tmp_path / "first").rename(tmp_path / "moved")
    traced = subprocess.run(
        ["env", "LD_DEBUG=libs", folder / "bin/ledge", "array", "6x10x7"], check=True, capture_output=True, text=True
    )
    loaded = [Path(path).resolve() for path in re.findall(r"calling init: (.*)", traced.stderr)]
    assert any("libsystemc" in path.name for path in loaded)
    assert [path for path in loaded if folder not in path.parents and not re.match(r"ld-|lib[cm]\.", path.name)] == []
    licences = " ".join(path.name for path in (folder / "lib/ledge/licences").iterdir())
    for library in ("systemc", "tbb", "fmt", "yaml-cpp", "stdc++", "gcc", "eigen", "cli11", "nlohmann", "GPL"):
        assert library in licences


def test_systemc_is_needed_only_by_what_uses_it(build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path, "--component", "command")
    (tmp_path / "lib/ledge/libledge_engine_systemc.so").unlink()
    run(tmp_path / "bin/ledge", "estimate", "small_cnn")
    refused = subprocess.run([tmp_path / "bin/ledge", "array", "6x10x7"], capture_output=True, text=True)
    assert refused.returncode == 2
    assert "lib/ledge" in refused.stderr
    for binary in (build / "ledge", build / "cli/libledge.so"):
        assert "libsystemc" not in run("ldd", binary)


def test_a_program_with_another_systemc_keeps_all_but_that_engine(build, tmp_path):
    (tmp_path / "other.cpp").write_text('namespace sc_core { const char* sc_version() { return "9"; } }')
    run("c++", "-shared", "-fPIC", "other.cpp", "-o", "other.so", cwd=tmp_path)
    ledge = ["env", f"LD_PRELOAD={tmp_path}/other.so", build / "ledge"]
    run(*ledge, "estimate", "small_cnn")
    refused = subprocess.run([*ledge, "array", "6x10x7"], capture_output=True, text=True)
    assert refused.returncode == 2
    assert "another SystemC" in refused.stderr


def completions(build, line, cwd=None):
    words = line.split(" ")
    call = f"_ledge ledge {shlex.quote(words[-1])} {words[-2]}"
    script = f'. "$0"; COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}; {call}; echo "${{COMPREPLY[@]}}"'
    return set(run("bash", "-c", script, build / "completion.bash", cwd=cwd).split())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("ledge es", {"estimate"}),
        ("ledge estimate mob", {"mobilenet_v2", "mob.tflite"}),
        ("ledge estimate unet -c nvd", {"nvdla"}),
        ("ledge estimate unet --engine ", {"analytic", "systemc"}),
        ("ledge estimate unet --html mob", {"mob.tflite"}),
        ("ledge estimate unet --width ", set()),
        ("ledge config sh", {"show"}),
    ],
)
def test_completion_offers_what_fits(build, tmp_path, line, expected):
    (tmp_path / "mob.tflite").touch()
    assert completions(build, line, tmp_path) == expected


def test_completion_offers_the_flags_that_help_lists(build):
    commands = completions(build, "ledge ") - {"--help", "--version"}
    assert commands == set(re.findall(r"^  (\w+) ", run(build / "ledge", "--help"), re.MULTILINE))
    for command in commands:
        listed = re.findall(r"^  (?:-\w,)?(--[\w-]+)", run(build / "ledge", command, "--help"), re.MULTILINE)
        assert set(listed) <= completions(build, f"ledge {command} --")
