"""The encoder's files: fetched once from the model hub, or taken from a folder, and checked."""

import hashlib
import os
from pathlib import Path
from urllib.parse import urlsplit

from yosoi_browser.errors import YosoiError

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MODEL, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
SHA256 = {
    MODEL: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
FOLDER_VARIABLE = "YOSOI_ENCODER_PATH"
HUB_TIMEOUT = 10
WITHOUT_ENCODER = (
    "field names are matched by their spelling alone, which finds fewer fields where a page uses"
    " other words"
)


class EncoderError(YosoiError):
    """The encoder's files cannot be had."""


def encoder_files() -> dict[str, Path]:
    """Downloads them, with a progress bar, unless they are on this machine."""
    folder = os.environ.get(FOLDER_VARIABLE)
    files = {name: Path(folder, name) if folder else _from_the_hub(name) for name in SHA256}
    for name, file in files.items():
        if not file.is_file():
            raise EncoderError(f"{FOLDER_VARIABLE} names a folder that has no {name}")
        if hashlib.sha256(file.read_bytes()).hexdigest() != SHA256[name]:
            raise EncoderError(f"{file} is not that of {REPOSITORY}; delete it to fetch it again")
    return files


def _from_the_hub(name: str) -> Path:
    import huggingface_hub

    if isinstance(
        cached := huggingface_hub.try_to_load_from_cache(REPOSITORY, name, revision=REVISION), str
    ):
        return Path(cached)
    url = huggingface_hub.hf_hub_url(REPOSITORY, name, revision=REVISION)
    try:
        # Ask once first: a download would go on trying for six minutes if nothing answers.
        huggingface_hub.get_hf_file_metadata(url, timeout=HUB_TIMEOUT)
        return Path(huggingface_hub.hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # the hub's client raises those of its HTTP library too
        raise EncoderError(
            f"the encoder {REPOSITORY} could not be fetched from {urlsplit(url).hostname}"
            f" ({type(error).__name__}); run `yosoi-browser doctor` when online, or set"
            f" {FOLDER_VARIABLE} to a copy"
        ) from error
