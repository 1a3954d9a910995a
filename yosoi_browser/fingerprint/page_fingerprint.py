"""A page reduced to six sets of content-free features."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, field_serializer

from yosoi_browser.errors import InputError, StoredFileError
from yosoi_browser.fingerprint import features
from yosoi_browser.fingerprint.similarity import PageSimilarity, compare_layer
from yosoi_browser.fingerprint.weights import LAYERS
from yosoi_browser.page.dom import Document

FEWEST_SKELETON_FEATURES = 8


class PageFingerprint(BaseModel):
    """What a page is built of, without what it says."""

    model_config = ConfigDict(frozen=True)

    skeleton: frozenset[str]
    semantic: frozenset[str]
    identity: frozenset[str] = frozenset()
    ax_spine: frozenset[str] = frozenset()
    network: frozenset[str] = frozenset()
    endpoints: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls,
        html: str | Document,
        *,
        ax_snapshot: object = None,
        headers: object = None,
        endpoints: object = None,
    ) -> "PageFingerprint":
        """The fingerprint of this evidence. A layer whose evidence is not given is empty."""
        if not isinstance(html, str | Document):
            raise InputError(f"a fingerprint needs HTML as text, not {type(html).__name__}")
        markup = features.markup_features(Document(html) if isinstance(html, str) else html)
        return cls.model_construct(
            skeleton=markup.skeleton,
            semantic=markup.semantic,
            identity=markup.identity,
            ax_spine=features.ax_features(ax_snapshot),
            network=features.network_features(headers),
            endpoints=features.endpoint_features(endpoints),
        )

    def by_first_rules(self, document: Document) -> "PageFingerprint":
        """As the first release read the markup of `document`, to compare with what it stored."""
        markup = features.markup_features(document, first_rules=True)
        return self.model_copy(update=markup._asdict())

    @property
    def degenerate(self) -> bool:
        """Whether the page is too thin to match any other."""
        return len(self.skeleton) < FEWEST_SKELETON_FEATURES

    @property
    def layers(self) -> tuple[str, ...]:
        """The names of the fields that have any features."""
        return tuple(layer.field for layer in LAYERS if getattr(self, layer.field))

    def similarity(
        self,
        other: "PageFingerprint",
        *,
        skeleton_threshold: float | None = None,
        semantic_threshold: float | None = None,
        identity_threshold: float | None = None,
        ax_threshold: float | None = None,
        network_threshold: float | None = None,
        endpoint_threshold: float | None = None,
    ) -> PageSimilarity:
        """Each layer's scores and the verdict. A threshold left out has its default."""
        if not isinstance(other, PageFingerprint):
            raise InputError(
                f"a fingerprint cannot be compared with a {type(other).__name__}; give its"
                " .fingerprint, or PageFingerprint.of(html)"
            )
        thresholds = (
            skeleton_threshold,
            semantic_threshold,
            identity_threshold,
            ax_threshold,
            network_threshold,
            endpoint_threshold,
        )
        votes: dict[str, Any] = {
            layer.name: compare_layer(
                layer,
                getattr(self, layer.field),
                getattr(other, layer.field),
                ours + theirs,
                layer.threshold if threshold is None else threshold,
            )
            for layer, threshold, ours, theirs in zip(
                LAYERS, thresholds, self._totals, other._totals, strict=True
            )
        }
        return PageSimilarity(**votes, degenerate=self.degenerate or other.degenerate)

    def matches(self, other: "PageFingerprint", **thresholds: float | None) -> bool:
        """`similarity(other, **thresholds).same_shape`."""
        return self.similarity(other, **thresholds).same_shape

    @cached_property
    def _totals(self) -> tuple[int, ...]:
        return tuple(layer.weights.total(getattr(self, layer.field)) for layer in LAYERS)

    def model_copy(
        self, *, update: Mapping[str, Any] | None = None, deep: bool = False
    ) -> "PageFingerprint":
        # pydantic's own would carry the cached totals over to different features.
        layers = {layer.field: getattr(self, layer.field) for layer in LAYERS}
        return PageFingerprint(**{**layers, **(update or {})})

    @field_serializer("*", when_used="json")
    def _in_order(self, layer: frozenset[str]) -> list[str]:
        return sorted(layer)

    def to_json(self) -> dict[str, list[str]]:
        """Each layer as a sorted list."""
        return {layer.field: sorted(getattr(self, layer.field)) for layer in LAYERS}

    @classmethod
    def from_json(cls, data: object) -> "PageFingerprint":
        """The fingerprint that `to_json` gave, from those values or their JSON text."""
        try:
            if isinstance(data, str | bytes):
                return cls.model_validate_json(data)
            return cls.model_validate(data)
        except ValidationError:
            raise StoredFileError(
                "a stored fingerprint is damaged; capture or record its page again"
            ) from None
