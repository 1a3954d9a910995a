"""Layers, weights, similarity, the exact shape bucket and template grouping. No I/O."""

from yosoi_browser.fingerprint.page_fingerprint import PageFingerprint
from yosoi_browser.fingerprint.shape import is_degenerate_shape, page_shape_fp
from yosoi_browser.fingerprint.similarity import LayerSimilarity, PageSimilarity
from yosoi_browser.fingerprint.templates.grouping import group_templates
from yosoi_browser.fingerprint.templates.template import Template
from yosoi_browser.fingerprint.templates.template_map import TemplateMap
from yosoi_browser.fingerprint.weights import LAYERS, weighted_jaccard

__all__ = [
    "LAYERS",
    "LayerSimilarity",
    "PageFingerprint",
    "PageSimilarity",
    "Template",
    "TemplateMap",
    "group_templates",
    "is_degenerate_shape",
    "page_shape_fp",
    "weighted_jaccard",
]
