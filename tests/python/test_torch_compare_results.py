"""What the result of `softmma.torch.compare` explains and shows."""

import pickle
from html.parser import HTMLParser

import pytest
import torch
from comparisons import ARCHS, COARSE, mlp, outputs_of
from comparisons import seeded_and_leaves_no_thread as seeded_and_leaves_no_thread
from torch import nn

from softmma.torch import compare


def test_explains_the_element_that_differs_most():
    model, x = mlp(2, 256, torch.float16), torch.randn(32, 256).half()
    result = pickle.loads(pickle.dumps(compare(model, x, archs=ARCHS)))
    ours, theirs = (outputs_of(model, x, arch)["0"] for arch in ARCHS)
    for layer in (None, "0", "1", result.layers[0]):  # An activation leads to the product before.
        explanation = result.explain(layer)
        assert (ours - theirs)[explanation.element].abs() == (ours - theirs).abs().max() > 0
        for arch, values in zip(ARCHS, (ours, theirs), strict=True):
            assert explanation.reports[arch]["result"] == pytest.approx(values[explanation.element])
    assert result.explain("(model)").layer == result["mi300x"].adds_most[0]
    with pytest.raises(KeyError, match="no layer"):
        result.explain("3")
    with pytest.raises(TypeError, match="name"):
        result.explain(2)


def test_a_layer_before_all_products_leads_to_the_first():
    model = nn.Sequential(nn.Embedding(9, 64), nn.Linear(64, 64))
    assert compare(model, torch.arange(9), archs=COARSE).explain("0").layer == "1"


@pytest.mark.parametrize("size", [8, 120])  # The larger comes in pieces.
def test_explains_a_convolution(size):
    layer, x = nn.Conv2d(3, 4, 7, bias=False), torch.randn(1, 3, size, size)
    explanation = compare(layer, x, archs=ARCHS).explain()
    ours, theirs = (outputs_of(layer, x, arch)["(model)"].flatten() for arch in ARCHS)
    worst = (ours - theirs).abs().argmax()
    for arch, values in zip(ARCHS, (ours, theirs), strict=True):
        assert explanation.reports[arch]["result"] == pytest.approx(values[worst])


def test_text_stays_short_and_progress_is_asked_for(capsys):
    model = nn.Sequential(*(mlp(2, 8) for _ in range(20)))
    result = compare(model, torch.randn(2, 8), archs=COARSE, progress=True)
    assert "pass 1 of 2" in capsys.readouterr().err
    assert len(str(result).splitlines()) < 45 < 81 < len(result.table().splitlines())
    compare(model[0], torch.randn(2, 8), archs=COARSE)
    assert capsys.readouterr() == ("", "")


def test_the_page_keeps_names_as_text(tmp_path):
    name = "<script>alert('x')</script>\"&amp;"
    model = nn.Sequential()
    model.add_module(name, nn.Linear(64, 64))
    archs = ["h100", {**COARSE[1], "name": "<b>"}]
    compare(model, torch.randn(4, 64), archs=archs).save_html(tmp_path / "page.html")
    tags, keys, texts, parser = set(), set(), [], HTMLParser()
    parser.handle_starttag = lambda tag, pairs: (tags.add(tag), keys.update(dict(pairs)))
    parser.handle_data = texts.append
    parser.feed((tmp_path / "page.html").read_text())
    assert name in texts
    assert "svg" in tags
    assert not tags & {"script", "b", "link", "img"}
    assert not keys & {"src", "href"}
