"""Finding a browser to run."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from yosoi_browser.errors import BrowserUnavailableError
from yosoi_browser.redaction.logs import get_logger

logger = get_logger(__name__)

PATH_VARIABLE = "YOSOI_BROWSER_PATH"
HEADLESS_SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell")
FULL_BROWSERS = (
    *("chromium", "chromium-browser"),
    *("google-chrome", "google-chrome-stable", "chrome"),
    *("microsoft-edge", "microsoft-edge-stable", "msedge"),
)
# On these systems a browser is not on PATH.
APPLICATIONS = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"$ProgramFiles\Google\Chrome\Application\chrome.exe",
    r"${ProgramFiles(x86)}\Microsoft\Edge\Application\msedge.exe",
)
LONGEST_DOWNLOAD_SECONDS = 600


@dataclass(frozen=True)
class FoundBrowser:
    path: Path
    source: str


def installed_browser(*, headed: bool = False) -> FoundBrowser | None:
    """The preferred browser of those that are here. A headless shell can show no window."""
    if named := os.environ.get(PATH_VARIABLE):
        path = shutil.which(Path(named).expanduser())
        if path is None:
            raise BrowserUnavailableError(
                f"{PATH_VARIABLE} is {named}, which is no browser that can be run;"
                " correct it or unset it"
            )
        return FoundBrowser(Path(path), PATH_VARIABLE)
    shells = () if headed else HEADLESS_SHELLS
    if downloaded := next(_playwright_browsers(shells), None):
        return FoundBrowser(downloaded, "Playwright's folder")
    for name in (*shells, *FULL_BROWSERS, *map(os.path.expandvars, APPLICATIONS)):
        if path := shutil.which(name):
            return FoundBrowser(Path(path), "PATH")
    return None


def find_browser(*, headed: bool = False) -> FoundBrowser:
    """The preferred browser. If there is none, Playwright's is downloaded."""
    if found := installed_browser(headed=headed):
        return found
    logger.warning("no browser was found; downloading Playwright's Chromium (about 150 MB)")
    try:
        subprocess.run(
            _install_command(headed), capture_output=True, timeout=LONGEST_DOWNLOAD_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        logger.debug("the download failed: %s", error)
    if found := installed_browser(headed=headed):
        return found
    raise BrowserUnavailableError(
        f"no browser was found and none could be downloaded; {how_to_install(headed=headed)}"
    )


def how_to_install(*, headed: bool = False) -> str:
    package = "chromium" if headed else "chromium-headless-shell"
    return (
        f"run `{shlex.join(_install_command(headed))}` or `apt-get install {package}`,"
        f" or set {PATH_VARIABLE}"
    )


def _install_command(headed: bool) -> list[str]:
    kind = "--no-shell" if headed else "--only-shell"
    return [sys.executable, "-m", "playwright", "install", kind, "chromium"]


def _playwright_browsers(shells: tuple[str, ...]) -> Iterator[Path]:
    names = (*shells, "chrome", "*.app/Contents/MacOS/*")
    builds = sorted(_playwright_folder().glob("chromium*-*"), key=_revision, reverse=True)
    for name in names:
        for build in builds:
            for path in (*build.glob(f"*/{name}"), *build.glob(f"*/{name}.exe")):
                if path.is_file() and os.access(path, os.X_OK):
                    yield path


def _revision(build: Path) -> str:
    return build.name.rpartition("-")[2].zfill(8)


def _playwright_folder() -> Path:
    named = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if named == "0":  # Playwright's word for "inside the package"
        import playwright

        return Path(playwright.__file__).parent / "driver/package/.local-browsers"
    if named:
        return Path(named)
    caches = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA")}
    cache = caches.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(cache).expanduser() / "ms-playwright"
