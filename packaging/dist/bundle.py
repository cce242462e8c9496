"""Gives executables and libraries private copies of the toolchain's libraries, so that they need only glibc.

A Python process may already hold another libstdc++ or OpenSSL, older than ours. So the copies get new file names, and
every symbol in them gets a new name too. Neither side can then be bound to the other.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

_GLIBC = re.compile(r"(ld-linux-x86-64|lib(c|dl|m|pthread|resolv|rt|util))\.so\.\d")
_OLDEST_GLIBC = (2, 28)
_COMPILED_IN = {"cli11", "fast_float", "libboost-headers", "libhwy", "tomlplusplus", "tzdata", "xxhash"}
# OpenSSL searches both a file and a folder. Red Hat has this file, and Debian, SUSE and Arch have this folder.
_CERTIFICATES = {b"/ssl/cert.pem": b"/etc/pki/tls/cert.pem", b"/ssl/certs": b"/etc/ssl/certs"}
# How MySQL's client logs in. dialects/mysql/login.cpp finds these beside the library, which looks for this one symbol.
_PLUGINS = ("caching_sha2_password", "client_ed25519", "mysql_clear_password", "parsec", "sha256_password")
_PLUGIN_ENTRY = "_mysql_client_plugin_declaration_"


def _run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def _binutils(tool: str, *words: str | Path) -> str:
    return _run(f"x86_64-conda-linux-gnu-{tool}", *words)


def _needed(binary: Path) -> list[str]:
    return [name for name in _run("patchelf", "--print-needed", binary).split() if not _GLIBC.fullmatch(name)]


def _private_name(library: str) -> str:
    return library.replace(".so", "-upsert.so", 1)


def _symbols(binaries: Iterable[Path], which: str) -> list[str]:
    """Dynamic symbols, as `name` or `name@VERSION`. Those of kind A only name a version."""
    lines = (line.split() for binary in binaries for line in _binutils("nm", "--dynamic", which, binary).splitlines())
    return [words[-1] for words in lines if words[-2] != "A"]


def _forget_prefix(binary: Path, prefix: Path) -> None:
    """OpenSSL and others look for settings under their prefix, which on a user's machine could be anyone's folder."""
    old = os.fsencode(prefix)

    def on_the_system(path: re.Match[bytes]) -> bytes:
        new = _CERTIFICATES.get(path[0].removeprefix(old), path[0].replace(old, b"/usr"))
        return new.ljust(len(path[0]), b"\0")

    binary.write_bytes(re.sub(re.escape(old) + rb"[^\0]*", on_the_system, binary.read_bytes()))


class Bundle:
    """`own` are the project's binaries, and `folder` takes the copies."""

    def __init__(self, own: list[Path], folder: Path, toolchain: Path) -> None:
        self._own, self._folder, self._toolchain = own, folder, toolchain
        self._copies: dict[str, Path] = {}

    def make(self) -> None:
        self._folder.mkdir(parents=True)
        self._copy_plugins()
        for binary in self._own:
            self._copy_libraries_of(binary)
        binaries = [*self._own, *self._copies.values()]
        from_glibc = {symbol for symbol in _symbols(binaries, "--undefined-only") if "@GLIBC_" in symbol}
        self._check_versions(from_glibc)
        names = {symbol.partition("@")[0] for symbol in _symbols(self._copies.values(), "--defined-only")}
        names -= {symbol.partition("@")[0] for symbol in from_glibc} | {_PLUGIN_ENTRY}
        with tempfile.NamedTemporaryFile("w") as renames:
            renames.writelines(f"{name} {name}.upsert\n" for name in sorted(names))
            renames.flush()
            for binary in binaries:
                self._relink(binary, Path(renames.name))

    def copy_licences(self, folder: Path) -> None:
        """Those of the packages whose libraries were copied, or whose code or data the binaries hold."""
        copied = {str(self._original(name).resolve().relative_to(self._toolchain)) for name in self._copies}
        for record in (self._toolchain / "conda-meta").glob("*.json"):
            package = json.loads(record.read_text())
            if package["name"] not in _COMPILED_IN and copied.isdisjoint(package["files"]):
                continue
            target = folder / package["name"]
            target.mkdir(parents=True)
            (target / "ABOUT").write_text(f"{package['name']} {package['version']}\n{package['license']}\n")
            texts = Path(package["link"]["source"], "info/licenses")
            if texts.is_dir():
                shutil.copytree(texts, target, dirs_exist_ok=True)

    def _original(self, name: str) -> Path:
        return next(path for folder in ("lib", "lib/mariadb") if (path := self._toolchain / folder / name).exists())

    def _copy_plugins(self) -> None:
        (self._folder / "plugin").mkdir()
        for name in (f"plugin/{plugin}.so" for plugin in _PLUGINS):
            self._copies[name] = shutil.copyfile(self._original(name), self._folder / name)
            self._copy_libraries_of(self._copies[name])

    def _copy_libraries_of(self, binary: Path) -> None:
        for name in _needed(binary):
            if name not in self._copies and name not in (own.name for own in self._own):
                self._copies[name] = shutil.copyfile(self._original(name), self._folder / _private_name(name))
                self._copy_libraries_of(self._copies[name])

    @staticmethod
    def _check_versions(from_glibc: set[str]) -> None:
        for symbol in from_glibc:
            if tuple(map(int, symbol.partition("@GLIBC_")[2].split("."))) > _OLDEST_GLIBC:
                raise SystemExit(f"{symbol} is too new for the oldest glibc that must work")

    def _relink(self, binary: Path, renames: Path) -> None:
        _binutils("strip", "--strip-unneeded", binary)
        _forget_prefix(binary, self._toolchain)
        _run("patchelf", "--rename-dynamic-symbols", renames, binary)
        for name in _needed(binary):
            if name in self._copies:
                _run("patchelf", "--replace-needed", name, _private_name(name), binary)
        if binary not in self._own:
            _run("patchelf", "--set-soname", binary.name, binary)
        search_path = f"$ORIGIN/{os.path.relpath(self._folder, binary.parent)}:$ORIGIN"
        _run("patchelf", "--set-rpath", search_path, binary)
