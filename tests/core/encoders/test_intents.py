"""The built-in set that ships already encoded."""

import re
from importlib.resources import files

import numpy as np
import pytest

from bzsl_core import load_dataset
from bzsl_core.encoders import Encoder, checkpoint, encode_classes, has_extra


@pytest.mark.parametrize("words", [None, "names", "descriptions"])
def test_it_opens_with_no_encoder(monkeypatch, words):
    monkeypatch.setattr(checkpoint, "find_spec", lambda name: None)
    data = load_dataset("intents", attributes=words)
    assert (data.features.shape, data.attributes.shape) == ((8430, 384), (64, 384))
    assert (data.seen.sum(), len(data.validation_classes), len(data.test_rows)) == (48, 16, 1069)
    assert (data.attribute_name, data.shares_space, data.notices) == (words or "names", True, ())
    assert "CC BY 4.0" in data.credit


def test_it_is_small_and_holds_no_address_or_swearing(built_in):
    own = [file for file in files("bzsl_data").iterdir() if file.name.startswith("intents")]
    assert 3e6 < sum(len(file.read_bytes()) for file in own) < 5e6
    data = built_in("intents")
    texts = "\n".join(map(data.examples.text, range(len(data.labels))))
    assert not re.search(r"\w@\w|shit|fuck|bitch", texts, re.IGNORECASE)


@pytest.mark.slow
@pytest.mark.skipif(not has_extra(), reason="needs bzsl[encode]")
def test_the_stored_vectors_are_the_encoders_own(built_in):
    data = built_in("intents")
    rows = np.arange(0, len(data.labels), 250)
    fresh = Encoder.from_record(data.encoder).encode_texts([data.examples.text(r) for r in rows])
    names = encode_classes(data.encoder, data.class_names)
    described = encode_classes(data.encoder, data.class_names, data.descriptions)
    for stored, exact in [
        (data.features[rows], fresh.features),
        (data.attributes.to_numpy(), names),
        (data.other_attributes["descriptions"].to_numpy(), described),
    ]:
        assert (stored * exact).sum(axis=1).min() > 0.9998
