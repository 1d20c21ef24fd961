#!/usr/bin/env bash
# Tries ledge in a minimal Debian, which it makes with debootstrap. Needs root.
#
#   tests/fresh_debian.sh readme                   the README's two commands in Debian 12, timed, on the committed code
#   tests/fresh_debian.sh packages TARBALL WHEEL   both in Debian 13, the wheel under conda-forge's Python (micromamba)
#
# MIRROR names a Debian mirror. PRISTINE names a root that debootstrap made earlier, which is copied and left as it is.
set -euo pipefail
source=$(realpath "$(dirname "$0")/..")
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT

make_root() {
  if [[ ${PRISTINE-} ]]; then
    cp -a "$PRISTINE/." "$root"
  else
    debootstrap --variant=minbase "$1" "$root" ${MIRROR:+"$MIRROR"} >/dev/null
  fi
  grep -qx "VERSION_CODENAME=$1" "$root/etc/os-release"
  chmod 755 "$root"
  cp -L /etc/{hosts,resolv.conf} "$root/etc"
  # A network with a proxy may need the host's own certificates.
  [[ ! -d /usr/local/share/ca-certificates ]] || cp -r /usr/local/share/ca-certificates "$root/usr/local/share"
}

# The mounts end with the command.
inside() {
  unshare --mount --pid --fork --mount-proc="$root/proc" bash -c 'mount --rbind /dev "$0/dev" && exec "$@"' "$root" \
    chroot "$root" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin bash -euo pipefail -c "$1"
}

readme() {
  make_root bookworm
  git clone --quiet "$source" "$root/ledge"
  inside 'cd ledge
          TIMEFORMAT="== Installing the packages for the first command, downloads included: %0R s"; time tools/packages build
          TIMEFORMAT="== The rest of the first command: %0R s"; time tools/setup
          TIMEFORMAT="== The second command: %0R s"; time tools/test'
}

packages() {
  make_root trixie
  mkdir "$root/tarball"
  tar -xf "$1" -C "$root/tarball" --strip-components=1
  cp "$2" "$root"
  tag=$(basename "$2" | cut -d- -f3)
  # A conda prefix holds its own path, so it must have the same one inside.
  micromamba create --yes --quiet --root-prefix "$root/mamba" --prefix "$root/python" --relocate-prefix /python \
    --always-copy --channel conda-forge "python=3.${tag#cp3}" pip
  # Even a minimal Debian has a C++ runtime, for apt, and so has conda's Python. Only the C library may be relied on.
  rm -f "$root"/{usr/lib/*,python/lib}/lib{stdc++,gcc_s}.so*
  inside '/python/bin/python -m pip install --quiet --no-index --root-user-action=ignore /*.whl
          for ledge in /tarball/bin/ledge /python/bin/ledge; do
            $ledge sweep text_reader --width 700:900 --html report.html | grep relayout
            grep -q uplot report.html
            rm report.html
            $ledge estimate small_cnn --config systolic-32x32 --engine systemc | grep -i cycles
          done
          /python/bin/python -c "import ledge
assert ledge.sweep(\"text_reader\", width=range(700, 900), html=\"report.html\")[\"cliffs\"]
assert ledge.estimate(\"small_cnn\", config=\"systolic-32x32\", engine=\"systemc\")[\"cycles\"][\"total\"] > 0"
          grep -q uplot report.html'
  echo "The tarball and the wheel work."
}

case ${1-}:$# in
  readme:1 | packages:3) "$@" ;;
  *) sed -n '2,7s/^# \?//p' "$0" >&2; exit 2 ;;
esac
