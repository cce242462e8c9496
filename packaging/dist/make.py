"""make.py BUILD TOOLCHAIN DIST: makes the archive and the wheel from a build, and tries both. scripts/dist runs it."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bundle import Bundle
from trial import try_out
from wheel_file import write_wheel


def _stage(build: Path, toolchain: Path, prefix: Path) -> list[Path]:
    """Installs all that either needs under `prefix`, and returns the two libraries that only the wheel needs."""
    subprocess.run(["cmake", "--install", build, "--component", "program", "--prefix", prefix], check=True,
                   stdout=subprocess.DEVNULL)
    (prefix / "lib").mkdir()
    built = [*build.glob("libupsert.so.*"), build / "python/upsert/_native/lib/libupsert_python.so"]
    libraries = [shutil.copyfile(library, prefix / "lib" / library.name) for library in built]
    (prefix / "libexec/upsert").mkdir(parents=True)
    helper = Path(shutil.copy(build / "upsert-parquet", prefix / "libexec/upsert"))
    bundle = Bundle([prefix / "bin/upsert", helper, *libraries], prefix / "lib/bundled", toolchain)
    bundle.make()
    bundle.copy_licences(prefix / "share/upsert/licences")
    shutil.copytree(toolchain / "share/zoneinfo", prefix / "share/upsert/zoneinfo",
                    ignore=shutil.ignore_patterns("*.*", "build", "leapseconds", "posix", "right"))
    return libraries


def _make_wheel(build: Path, prefix: Path, root: Path, version: str, dist: Path) -> Path:
    shutil.copytree(build / "python/upsert", root / "upsert", ignore=shutil.ignore_patterns("_native", "__pycache__"))
    shutil.copy(build / "python/upsert_command.py", root)
    for folder in ("bin", "lib", "libexec", "share/upsert"):
        shutil.copytree(prefix / folder, root / "upsert/_native" / folder)
    return write_wheel(root, version, dist)


def _make_archive(prefix: Path, version: str, dist: Path) -> Path:
    name = f"upsert-{version}-linux-x86_64"
    archive = dist / f"{name}.tar.gz"
    prefix.rename(prefix.with_name(name))
    as_root = ["--owner=root:0", "--group=root:0", "--mode=go=u-w"]
    subprocess.run(["tar", "--create", "--gzip", *as_root, "--file", archive, name], cwd=prefix.parent, check=True)
    return archive


def main() -> None:
    build, toolchain, dist = (Path(argument).resolve() for argument in sys.argv[1:])
    version = subprocess.check_output([build / "upsert", "--version"], text=True).split()[1]
    dist.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        wheels_libraries = _stage(build, toolchain, scratch / "prefix")
        wheel = _make_wheel(build, scratch / "prefix", scratch / "wheel", version, dist)
        for library in wheels_libraries:
            library.unlink()
        archive = _make_archive(scratch / "prefix", version, dist)
        try_out(archive, wheel, scratch / "trial")
    print(archive, wheel, sep="\n")


if __name__ == "__main__":
    main()
