"""Starting a browser, or attaching to one that is running."""

import os
import re
import shlex
import sys
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

import anyio.to_thread
from playwright.async_api import Browser, Error, Playwright

from yosoi_browser.browser.options import BrowserOptions, usable_cores
from yosoi_browser.browser.process.locate import HEADLESS_SHELLS, PATH_VARIABLE, find_browser
from yosoi_browser.errors import BrowserUnavailableError, InputError
from yosoi_browser.redaction.logs import get_logger

if TYPE_CHECKING:
    from playwright.async_api import ProxySettings

logger = get_logger(__name__)

ARGS_VARIABLE = "YOSOI_BROWSER_ARGS"
FLAGS = (
    *("--disable-background-networking", "--disable-sync", "--no-first-run", "--no-pings"),
    "--disable-smooth-scrolling",
    # A page lives for a second here: too short to repay early optimising and frequent collecting.
    "--js-flags=--invocation-count-for-maglev=40000 --invocation-count-for-turbofan=300000"
    " --min-semi-space-size=16",
)
# Chromium reads only the last flag of a name, so these are merged with the user's.
LIST_FLAGS = {
    "--disable-features": [
        # Keeping a tab's frame and compositor from page to page saves a fifth of the CPU.
        *("RenderDocument", "ProactivelySwapBrowsingInstance"),
        # Playwright turns these off too, and its flag is replaced by ours.
        *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect"),
        *("DestroyProfileOnBrowserClose", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),
        *("MediaRouter", "PaintHolding", "ThirdPartyStoragePartitioning", "Translate"),
        *("OptimizationHints", "NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch"),
    ],
    # Playwright turns these on.
    "--enable-features": ["CDPScreenshotNewSurface", "SkipListAccountsWithoutGaiaCookies"],
    "--enable-blink-features": ["ComputedAccessibilityInfo"],
    "--blink-settings": [
        "lazyLoadEnabled=false",
        # A mouse. Without one, some sites serve their layout for touch screens.
        *(
            "primaryHoverType=2",
            "availableHoverTypes=2",
            "primaryPointerType=4",
            "availablePointerTypes=4",
        ),
    ],
}


async def start_browser(playwright: Playwright, options: BrowserOptions) -> tuple[Browser, bool]:
    """The browser, and whether it is in Chromium's sandbox as far as we know."""
    if options.cdp_url:
        return await _attach(playwright, options.cdp_url, options.timeout), True
    found = await anyio.to_thread.run_sync(
        lambda: find_browser(headed=options.headed), abandon_on_cancel=True
    )
    if options.headed:
        _check_window_can_open(found.path.stem)
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    # Each way is tried twice, so that one mishap costs neither the run nor the sandbox.
    for sandbox in (False, False) if is_root else (True, True, False, False):
        try:
            browser = await playwright.chromium.launch(
                executable_path=found.path,
                headless=not options.headed,
                args=browser_flags(options),
                proxy=_proxy_settings(options),
                chromium_sandbox=sandbox,
                handle_sigint=False,  # Ctrl-C reaches the driver too, but closing is our job
            )
        except Error as error:
            logger.debug("%s did not start: %s", found.path, error)
            failure = error
            continue
        if not sandbox:
            _warn_of_no_sandbox("root cannot have it" if is_root else "this system forbids it")
        return browser, sandbox
    missing = re.search(r"lib[\w.+-]+\.so[.\d]*(?=: cannot open)", failure.message)
    cure = f"correct {PATH_VARIABLE} or the browser's flags; --debug shows its output"
    if missing:
        cure = f"it lacks {missing[0]}: run `{sys.executable} -m playwright install-deps chromium`"
    raise BrowserUnavailableError(f"the browser {found.path} did not start; {cure}")


def given_flags(options: BrowserOptions) -> list[str]:
    """The user's own flags, from the environment and from the options."""
    text = os.environ.get(ARGS_VARIABLE, "")
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""  # a backslash is part of a path there
    try:
        return [*words, *options.args]
    except ValueError as error:
        raise InputError(f"{ARGS_VARIABLE} cannot be read ({error}); check its quotes") from None


def browser_flags(options: BrowserOptions) -> list[str]:
    given = given_flags(options)
    lists = {name: list(values) for name, values in LIST_FLAGS.items()}
    if not (options.images or options.headed):
        lists["--blink-settings"].append("imagesEnabled=false")
    if sys.platform == "linux":
        # A process of its own costs a twentieth of the CPU, and has no sandbox there anyway.
        lists["--enable-features"].append("NetworkServiceInProcess2")
    # Each further process has to warm up for itself, and would only take turns at a core.
    flags = [*FLAGS, f"--renderer-process-limit={max(2, usable_cores())}"]
    for flag in given:
        name, _, value = flag.partition("=")
        if not name.startswith("-"):
            raise InputError(f"{name!r} is not a browser flag; write it like --lang=de")
        if name in lists:
            lists[name].append(value)
        else:
            flags.append(flag)
    return flags + [f"{name}={','.join(values)}" for name, values in lists.items()]


async def _attach(playwright: Playwright, url: str, timeout: float) -> Browser:
    url = url if "://" in url else f"http://{url}"
    try:
        return await playwright.chromium.connect_over_cdp(url, timeout=timeout * 1000)
    except Error:
        raise BrowserUnavailableError(
            f"no browser answers at {urlsplit(url).netloc.rpartition('@')[2]};"
            " start one with --remote-debugging-port=PORT"
        ) from None


def _check_window_can_open(program: str) -> None:
    if program in HEADLESS_SHELLS:
        raise BrowserUnavailableError(
            f"{program} cannot show a window; set {PATH_VARIABLE} to a full Chromium or Chrome"
        )
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise BrowserUnavailableError(
            "there is no display to open a window on; run this on a desktop, or under xvfb-run"
        )


def _proxy_settings(options: BrowserOptions) -> "ProxySettings | None":
    parts = options.proxy_parts()
    if parts is None:
        return None
    settings: ProxySettings = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"}
    if parts.username:
        settings["username"] = unquote(parts.username)
        settings["password"] = unquote(parts.password or "")
    return settings


@cache
def _warn_of_no_sandbox(cause: str) -> None:
    logger.warning("Chromium runs without its sandbox, since %s; crawl only sites you trust", cause)
