"""Recording a page's traffic as HAR, and serving it again with the network closed."""

from yosoi_browser.replay.recorder import Recorder
from yosoi_browser.replay.recording import PageRecording
from yosoi_browser.replay.serving.replayer import Replay, open_replay

__all__ = ["PageRecording", "Recorder", "Replay", "open_replay"]
