"""The command line with no evidence of health, for `benchmark_speed.py` to measure its cost."""

import runpy
from typing import Any

from yosoi_browser.browser.reading.health_watch import HealthWatch
from yosoi_browser.page.health.page_health import PageHealth
from yosoi_browser.page_capture import PageCapture


async def unchanged(_: HealthWatch, capture: Any = None, *__: Any) -> Any:
    return capture


HealthWatch.added_to = HealthWatch.wait_for_pictures = unchanged
PageCapture.health = PageHealth()
runpy.run_module("yosoi_browser", run_name="__main__")
