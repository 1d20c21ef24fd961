import subprocess


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_find_package_needs_one_header(source, build, tmp_path):
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert [path.name for path in (tmp_path / "prefix/include").rglob("*.*")] == ["ledge.hpp"]
    run("cmake", "-S", source / "tests/package", "-B", tmp_path / "user", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix")
    run("cmake", "--build", tmp_path / "user")
    typed_macs, macs, status, error = run(tmp_path / "user/uses_ledge").splitlines()
    assert (typed_macs, macs, status) == ("300774272", "300774272", "0")
    assert "800 and 808" in error


def test_deb_holds_all_that_a_report_needs(build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("*.deb")
    assert "libyaml-cpp" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    run(tmp_path / "root/usr/bin/ledge", "sweep", "text_reader", "--width", "790:810", "--html", "a.html", cwd=tmp_path)
    assert "uplot" in (tmp_path / "a.html").read_text()
