"""maturin's build backend, with the tools in the wheel as native programs.

maturin packs a module or programs, but not both. So Cargo builds the tools first, and they go in as
the wheel's data, which an installer copies beside the environment's Python.
"""

import argparse
import json
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin  # type: ignore[import-untyped]

Settings = Mapping[str, Any] | None
# `timed_process::installed` knows the environment by this folder.
MARK = "data/share/accelkit"
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


def build_tools(settings: Settings) -> list[str]:
    """Builds them as maturin is asked to build the module, and returns their paths."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--profile", default="release")
    parser.add_argument("--target")
    parser.add_argument("--target-dir")
    asked, _ = parser.parse_known_args(maturin.get_maturin_pep517_args(settings))
    options = [f"--{key.replace('_', '-')}={it}" for key, it in vars(asked).items() if it]
    # With the module's features in force, the crates that both use are compiled once.
    packages = ["-p", "accelkit", "-p", "accelkit-python", "--features", "accelkit-python/python"]
    command = ["cargo", "build", "--locked", "--bins", "--message-format=json-render-diagnostics"]
    built = subprocess.run([*command, *packages, *options], check=True, stdout=subprocess.PIPE)
    messages = map(json.loads, built.stdout.splitlines())
    return [it["executable"] for it in messages if it.get("executable")]


@contextmanager
def data_folder() -> Iterator[Path]:
    if not shutil.which("cargo"):
        raise SystemExit(
            "error: building accelkit needs Rust 1.95 or later, and no cargo was found"
        )
    folder = Path(maturin.get_config()["data"])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with data_folder() as folder:
        os.makedirs(folder / MARK)
        note = "accelkit's tools look for Vela, IREE and Python in the environment that has this.\n"
        (folder / MARK / "README").write_text(note)
        os.mkdir(folder / "scripts")
        for tool in build_tools(config_settings):
            shutil.copy(tool, folder / "scripts")
        return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: Settings = None
) -> str:
    with data_folder():
        return str(maturin.prepare_metadata_for_build_wheel(metadata_directory, config_settings))


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    with data_folder():
        return str(maturin.build_sdist(sdist_directory, config_settings))
