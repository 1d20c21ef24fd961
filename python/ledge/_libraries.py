"""Loads the spare libraries that a wheel carries, where the system has none of its own.

A process holds one library of each name. Were ours always loaded, a package imported later that needs a newer C++
runtime or oneTBB would fail.
"""

from pathlib import Path


def _load_spares() -> None:
    # By name, each comes after those that it needs: libgcc_s, libstdc++, libtbb.
    for spare in sorted(Path(__file__).parent.glob("lib/spare/*")):
        import ctypes

        try:
            ctypes.CDLL(spare.name)
        except OSError:
            ctypes.CDLL(str(spare))


_load_spares()
