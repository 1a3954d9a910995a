"""`page_script.js`, with what it has to know about the pages."""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

from yosoi_browser.replay.recording import PageRecording

REPORT_BINDING = "__yosoiReadings"


def recording_script(recording: PageRecording) -> str:
    return _called_with({"visits": [_visit(recording)], "report": REPORT_BINDING})


def replay_script(recordings: Iterable[PageRecording]) -> str:
    """A document picks the recording that has its URL, or else the first."""
    return _called_with({"visits": [_visit(recording) for recording in recordings]})


def _visit(recording: PageRecording) -> dict[str, Any]:
    environment = recording.environment
    origins = (environment.storage_state or {}).get("origins", ())
    streams = (item.request.url for item in recording.exchanges if item.state == "streaming")
    return {
        "url": recording.url,
        "clock": round(environment.clock * 1000),
        "seed": environment.random_seed,
        "readings": environment.readings,
        "storage": {item.get("origin"): item for item in origins},
        "openStreams": sorted({url.partition("?")[0] for url in streams}),
    }


def _called_with(settings: dict[str, Any]) -> str:
    return f"({_source()})({json.dumps(settings)});"


@cache
def _source() -> str:
    return files(__package__).joinpath("page_script.js").read_text("utf-8").rstrip().rstrip(";")
