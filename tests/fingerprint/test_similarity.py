import math

import pytest

import yosoi_browser as ys

SKELETON = {f"div/p.c{number}" for number in range(8)}


def fingerprint(**layers):
    return ys.PageFingerprint(**{"skeleton": SKELETON, "semantic": set(), **layers})


def test_shared_chrome_is_weak_evidence():
    chrome = {"lm:header", "lm:nav", "lm:footer"}
    product = fingerprint(semantic=chrome | {"schema:Product"})
    found = product.similarity(fingerprint(semantic=chrome | {"schema:Article"}))
    assert found.semantic.jaccard == 0.6
    assert found.semantic.weighted == pytest.approx(1.05 / 7.05)
    assert (found.same_shape, found.vetoed) == (False, ("semantic",))
    assert found.semantic.only_left == ("schema:Product",)
    assert found.semantic.only_right == ("schema:Article",)


def test_a_threshold_of_exactly_two_thirds_passes():
    shared = {"data:data-testid", "data:data-component"}
    one = fingerprint(identity=shared | {"data:data-state"})
    other = fingerprint(identity=shared | {"data:data-flag"})
    assert one.similarity(other).identity.jaccard == 0.5
    assert one.matches(other)
    assert one.matches(other, identity_threshold=2 / 3)
    assert not one.matches(other, identity_threshold=math.nextafter(2 / 3, 1))


def test_containment_is_evidence_and_not_the_gate():
    base = {"lm:main", "schema:Product"}
    one, other = fingerprint(semantic=base), fingerprint(semantic=base | {"lm:aside", "h2:mid"})
    found = one.similarity(other, semantic_threshold=0.7)
    semantic = found.semantic
    assert (semantic.jaccard, semantic.weighted, semantic.containment) == (0.5, 2 / 3, 1)
    assert (found.score, found.containment_score) == (pytest.approx(5 / 6), 1)
    assert not found.same_shape


def test_a_thin_optional_layer_abstains():
    two = fingerprint(ax_spine={"ax:a", "ax:b"})
    three = fingerprint(ax_spine={"ax:c", "ax:d", "ax:e"})
    found = two.similarity(three)
    assert (found.ax, found.same_shape, found.voted) == (None, True, ("skeleton", "semantic"))
    assert found.abstained == ("identity", "ax", "network", "endpoint")
    assert three.similarity(fingerprint(ax_spine={"ax:x", "ax:y", "ax:z"})).vetoed == ("ax",)


def test_a_degenerate_page_never_matches():
    thin = fingerprint(skeleton=sorted(SKELETON)[:7])
    found = thin.similarity(thin, skeleton_threshold=0, semantic_threshold=0)
    assert (found.same_shape, found.score, found.containment_score) == (False, 0, 0)


@pytest.mark.parametrize(
    ("layer", "weights"),
    [
        ("skeleton", {"div/a": 0.35, "div/p": 1, "div.a/li": 1.1, "p#/b": 2, "main#.a/p": 3}),
        ("semantic", {"role:x": 2, "lm:form": 1.5, "lm:section": 1, "h6:hi": 1.25}),
        ("identity", {"data:data-cy": 2, "data:data-currency": 1, "data:data-mw": 0.5}),
        ("ax", {"ax:link": 0.5, "ax:table": 1.5, "ax:heading": 1}),
        ("network", {"cookie:a": 1.5, "hdr:date": 0.25, "hdr:cf-ray": 1, "hdr:vary": 0.75}),
        ("endpoint", {"ep:a.test/b": 3, "ep:a.test": 1}),
    ],
)
def test_weights(layer, weights):
    for feature, weight in weights.items():
        score = ys.weighted_jaccard({feature}, {feature, "other"}, layer=layer)
        assert score == pytest.approx(weight / (weight + 1)), feature
    assert ys.weighted_jaccard((), (), layer=layer) == 1


def test_an_unknown_layer_is_an_error():
    with pytest.raises(ys.InputError, match="choose one of skeleton"):
        ys.weighted_jaccard({"a"}, {"a"}, layer="skelton")
