"""A first run on a new machine: `doctor`, and getting and loading the encoder."""

import re
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import huggingface_hub.constants
import pytest

from tests.commands import run
from yosoi_browser.encoder import files

PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"


def test_doctor_names_every_extra_and_what_is_lost_without_the_encoder(tmp_path, monkeypatch):
    monkeypatch.setenv(files.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setenv("YOSOI_BROWSER_PATH", str(tmp_path / "none"))
    report = run("doctor", cwd=tmp_path, expect=2).stdout
    extras = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]["optional-dependencies"]
    assert set(re.findall(r"^extra (\w+)", report, re.MULTILINE)) == set(extras)
    assert re.search(r"^extra mcp +installed$", report, re.MULTILINE)
    assert files.WITHOUT_ENCODER in report


@pytest.mark.parametrize("is_listening", [False, True], ids=["refuses", "never answers"])
def test_a_hub_out_of_reach_is_asked_once(tmp_path, monkeypatch, is_listening):
    monkeypatch.delenv(files.FOLDER_VARIABLE, raising=False)
    monkeypatch.setattr(files, "HUB_TIMEOUT", 0.1)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda *_, **__: pytest.fail("retried"))
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        if is_listening:
            hub.listen()
        url = f"http://127.0.0.1:{hub.getsockname()[1]}/model"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: url)
        with pytest.raises(files.EncoderError, match=r"fetched from 127\.0\.0\.1 .*doctor"):
            files.encoder_files()


def test_the_encoder_keeps_no_telemetry(tmp_path, monkeypatch):
    monkeypatch.setenv(files.FOLDER_VARIABLE, str(files.encoder_files()[files.TOKENIZER].parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    program = "from yosoi_browser.encoder.vectors import encoder; encoder().vector('price')"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert not list(tmp_path.iterdir())
