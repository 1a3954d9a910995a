import pydantic
import pytest

import yosoi_browser as ys


def fingerprint(name="Story", root=None, doc=None, validators=None, **fields):
    fields = fields or {"title": (str, ys.Title()), "url": (str, ys.Url())}
    contract = pydantic.create_model(
        name, __base__=ys.Contract, __doc__=doc, __validators__=validators, **fields
    )
    contract.root = root
    return contract.to_spec().fingerprint


def test_descriptions_and_field_order_are_not_identity():
    same = fingerprint(url=(str, ys.Url(description="where it is")), title=(str, ys.Title()))
    assert same == fingerprint()


def test_each_listed_part_is_identity():
    url = {"url": (str, ys.Url())}
    inner = [pydantic.create_model("In", __base__=ys.Contract, **{n: str}) for n in "ab"]
    variants = [
        fingerprint(),
        fingerprint(name="Other"),
        fingerprint(doc="A story."),
        fingerprint(root=ys.css("li")),
        fingerprint(root=ys.discover()),
        fingerprint(validators={"trim": pydantic.field_validator("title")(lambda text: text)}),
        fingerprint(title=(str, ys.Title()), summary=(str, ys.Field()), **url),
        fingerprint(title=(str, ys.Author()), **url),
        fingerprint(title=(str, ys.Title(selector="h1")), **url),
        fingerprint(title=(str, ys.Title(delimiter=",")), **url),
        fingerprint(title=(str, ys.Title(frozen=True)), **url),
        fingerprint(title=(str | None, ys.Title()), **url),
        *(fingerprint(part=nested) for nested in inner),
    ]
    assert len(set(variants)) == len(variants)


@pytest.mark.parametrize("contract", [ys.Product, ys.NewsArticle, ys.JobPosting, ys.Video])
def test_a_spec_survives_json_and_gives_the_contract_back(contract):
    spec = ys.ContractSpec.model_validate_json(contract.to_spec().model_dump_json())
    assert spec.to_contract().to_spec().fingerprint == contract.to_spec().fingerprint


def test_a_contract_coerces_text_given_to_it_directly():
    assert ys.Product(name="Kettle", price="$1,234").price == 1234


def test_a_bad_selector_is_refused_where_it_is_written():
    with pytest.raises(ys.InvalidSelectorError, match="start it with 'xpath:'"):
        ys.Title(selector="//h1")
