"""A third party's application: installed in a cache folder, seeded once, and served on loopback."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import platformdirs

from first_meeting.jobs import PASSWORD, Job
from first_meeting.processes import started

HOST = "127.0.0.1"
CACHE = Path(os.environ.get("FIRST_MEETING_CACHE") or platformdirs.user_cache_dir("first-meeting"))
SECONDS_TO_START = 240


class ApplicationError(Exception):
    """An application could not be installed, seeded or started."""


class Application(ABC):
    name: str  # also that of its folder in `apps`
    port: int
    runtime: tuple[str, ...] = ("python=3.12.15",)  # from conda-forge
    packages_file = "requirements.txt"

    def __init__(self) -> None:
        self.url = f"http://{HOST}:{self.port}"
        self.source = Path(__file__).resolve().parent / "apps" / self.name
        self.home = CACHE.resolve() / self.name
        self.env = self.home / "env"
        self.data = self.home / "data"  # where its commands run
        self.seeded = self.home / "seeded"  # a copy of `data` that no crawl has touched
        self.log = self.home / "log.txt"
        self.content: dict[str, Any] = tomllib.loads(self.read("content.toml"))

    @abstractmethod
    def seed(self) -> None:
        """Put the content into `data`, which has it as content.json to begin with."""

    @abstractmethod
    def server_command(self) -> list[str]: ...

    @abstractmethod
    def jobs(self) -> list[Job]: ...

    def settings(self) -> dict[str, str]:
        """The environment variables that configure it."""
        return {}

    def install_packages(self) -> None:
        pip = [self.env / "bin" / "python", "-m", "pip", "install", "--quiet", "--no-deps"]
        run_installer(*pip, "--requirement", self.source / self.packages_file)

    def install(self) -> None:
        """Does only what a change to the pins or to the application's files has outdated."""
        self.require_free_port()
        pins = "\n".join([*self.runtime, self.read(self.packages_file)])
        pins_stamp = self.env / "pins.txt"
        if not has_text(pins_stamp, pins):
            shutil.rmtree(self.env, ignore_errors=True)
            create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(self.env)]
            run_installer(*create, "--override-channels", "--channel=conda-forge", *self.runtime)
            self.install_packages()
            pins_stamp.write_text(pins, "utf-8")

        digest = digest_of_files(self.source)
        seed_stamp = self.seeded / "digest.txt"
        if not has_text(seed_stamp, digest):
            shutil.rmtree(self.data, ignore_errors=True)
            self.data.mkdir()
            self.log.unlink(missing_ok=True)
            self.write("content.json", json.dumps(self.content, default=str))
            self.seed()
            replace_folder(self.seeded, self.data)
            seed_stamp.write_text(digest, "utf-8")

    @contextmanager
    def served(self) -> Iterator[None]:
        self.install()
        replace_folder(self.data, self.seeded)
        self.log.unlink(missing_ok=True)
        with started(self.server_command(), self.data, self.variables(), self.log) as server:
            self.wait_for_answer(server)
            yield

    def run(self, *command: str | Path) -> None:
        """Run a program of the application's environment to its end."""
        words = [str(word) for word in command]
        with started(words, self.data, self.variables(), self.log) as process:
            if process.wait():
                raise ApplicationError(f"`{' '.join(words)}` failed; see {self.log}")

    def read(self, name: str) -> str:
        return (self.source / name).read_text("utf-8")

    def write(self, name: str, text: str) -> None:
        file = self.data / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")

    def variables(self) -> dict[str, str]:
        """None of the caller's are passed on: they may hold keys, proxies or other packages."""
        return {
            "PATH": f"{self.env / 'bin'}{os.pathsep}{os.defpath}",
            "HOME": str(self.data),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "DO_NOT_TRACK": "1",
            "SEED_PASSWORD": PASSWORD,
        } | self.settings()

    def require_free_port(self) -> None:
        """A server that is running must not lose its data, nor answer in this one's place."""
        try:
            socket.create_server((HOST, self.port)).close()
        except OSError as error:
            raise ApplicationError(f"{self.name} needs port {self.port}: {error}") from error

    def wait_for_answer(self, server: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + SECONDS_TO_START
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if httpx.get(self.url, timeout=SECONDS_TO_START, trust_env=False).is_error:
                    break
                return
            time.sleep(0.2)
        raise ApplicationError(f"{self.name} did not start; see {self.log}")


def run_installer(*command: str | Path) -> None:
    """Installers keep the caller's variables, which may say how to reach a registry."""
    variables = os.environ | {"PYTHONPATH": "", "PYTHONNOUSERSITE": "1"}
    try:
        subprocess.run(command, env=variables, stdout=sys.stderr, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise ApplicationError(f"cannot install with {command[0]}: {error}") from error


def has_text(file: Path, text: str) -> bool:
    return file.exists() and file.read_text("utf-8") == text


def digest_of_files(folder: Path) -> str:
    contents = [file.read_bytes() for file in sorted(folder.iterdir()) if file.is_file()]
    return hashlib.sha256(b"".join(contents)).hexdigest()


def replace_folder(folder: Path, original: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(original, folder, symlinks=True)
