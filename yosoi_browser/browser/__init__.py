"""Playwright and CDP: launch a browser, wait for a page to be whole, and capture it."""

from yosoi_browser.browser.options import BrowserOptions
from yosoi_browser.browser.pool import Browser
from yosoi_browser.browser.seams import NetworkTap

__all__ = ["Browser", "BrowserOptions", "NetworkTap"]
