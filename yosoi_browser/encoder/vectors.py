"""Short texts as unit vectors, whose product says how near their meanings are."""

import os
import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from yosoi_browser.encoder.files import (
    MODEL,
    TOKENIZER,
    WITHOUT_ENCODER,
    EncoderError,
    encoder_files,
)
from yosoi_browser.redaction.logs import get_logger

if TYPE_CHECKING:
    import numpy

logger = get_logger(__name__)

Vector: TypeAlias = "numpy.ndarray[Any, Any]"
MAX_KEPT = 20_000

_loading = threading.Lock()


class Encoder:
    def __init__(self) -> None:
        # Or the runtime would keep a device ID, and report each use to its maker.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        import tokenizers

        files, options = encoder_files(), onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the browser needs the cores more
        self._model = onnxruntime.InferenceSession(files[MODEL], options)
        tokenizer = tokenizers.Tokenizer.from_file(str(files[TOKENIZER]))
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._known: dict[str, Vector] = {}

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        """The cosine between `text` and each of the others."""
        return [float(self.vector(text) @ self.vector(other)) for other in others]

    def vector(self, text: str) -> Vector:
        known = self._known
        if text not in known:
            if len(known) > MAX_KEPT:
                known = self._known = {}
            known[text] = self._vector(text)
        return known[text]

    def _vector(self, text: str) -> Vector:
        """One at a time: the model is quantised by the batch, so company would change a vector."""
        import numpy

        ids = numpy.array([self._tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._model.run(None, inputs)[0][0].mean(axis=0)
        unit: Vector = mean / numpy.linalg.norm(mean)
        return unit


def encoder() -> Encoder | None:
    """Loaded on first use. None, with one warning, if its files cannot be had."""
    with _loading:
        return _loaded()


@cache
def _loaded() -> Encoder | None:
    try:
        return Encoder()
    except EncoderError as error:
        logger.warning("%s. Until then, %s", error, WITHOUT_ENCODER)
        return None
