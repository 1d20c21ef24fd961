#!/usr/bin/env bash
# Installs the committed ledge from a .deb, a wheel and a git URL, moves the source away, and has each write a report.
# Needs root, and PYTHON with pip and scikit-build-core. It removes the package again.
set -euo pipefail
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'dpkg --remove ledge >/dev/null 2>&1; rm -rf "$work"' EXIT
git clone --quiet "$(dirname "$0")/.." "$work/source"
cd "$work"

cmake -S source -B source/build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON
cmake --build source/build --target package
dpkg --install source/build/ledge_*.deb
"$python" -m pip wheel --no-build-isolation --no-deps --wheel-dir wheels ./source
for name in wheel git; do "$python" -m venv --system-site-packages $name; done
wheel/bin/python -m pip install --no-index wheels/*.whl
git/bin/python -m pip install --no-build-isolation --no-deps "git+file://$work/source"
mv source moved

for ledge in /usr/bin/ledge wheel/bin/ledge git/bin/ledge; do
  rm -f report.html
  $ledge sweep text_reader --width 700:900 --html report.html | grep relayout
  grep -q uplot report.html
  $ledge array 6x10x7 >/dev/null
done
for name in wheel git; do
  $name/bin/python -c 'import ledge; assert ledge.sweep("text_reader", width=range(700, 900), html="page.html")["cliffs"]'
  grep -q uplot page.html
  rm page.html
done
echo "All three installs work."
