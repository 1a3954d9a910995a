"""Playwright and CDP: launch a browser, wait for a page to be whole, and capture it."""

from yosoi_browser.browser.hooks import NetworkTap
from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.pool import Browser

__all__ = ["Browser", "BrowserOptions", "NetworkTap"]
