import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis.extra import numpy as drawn
from hypothesis.strategies import sampled_from
from safetensors.numpy import save

from annotations.arrays import load_array, load_arrays, save_arrays
from annotations.models import ArrayStore

TYPES = sampled_from([bool, np.int8, np.uint16, np.int32, np.int64, np.float16, np.float32])


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(array=drawn.arrays(TYPES, drawn.array_shapes(min_dims=0, min_side=0)))
def test_an_array_comes_back_as_it_was(add_text, array):
    book = add_text("A text.")
    save_arrays(book, "some", {"a": array.T, "a.b": np.arange(3)})

    for found in (load_arrays(book, "some")["a"], load_array(book, "some", "a")):
        np.testing.assert_array_equal(found, array.T, strict=True)
        assert found.flags.writeable


def test_uncompressed_arrays_are_read_too(add_text):
    book, array = add_text("A text."), np.arange(6, dtype=np.int16).reshape(2, 3)
    ArrayStore.objects.create(book=book, name="old", data=save({"a": array}))

    for found in (load_arrays(book, "old")["a"], load_array(book, "old", "a")):
        np.testing.assert_array_equal(found, array, strict=True)
    assert load_array(book, "old", "b") is None


@pytest.mark.parametrize("kind", [np.int32, np.int64])
@pytest.mark.parametrize("shape", [(-1,), (-1, 2)])
def test_offsets_take_less_than_half_a_byte_each(add_text, kind, shape):
    offsets = np.random.default_rng(0).integers(-1, 4, 20_000).cumsum().astype(kind)
    # The steps to and from these overflow.
    offsets[500:504] = np.iinfo(kind).min, np.iinfo(kind).max, 0, np.iinfo(kind).min
    book = add_text("A text.")
    save_arrays(book, "some", {"a": offsets.reshape(shape)})

    for found in (load_arrays(book, "some")["a"], load_array(book, "some", "a")):
        np.testing.assert_array_equal(found, offsets.reshape(shape), strict=True)
    assert len(ArrayStore.objects.get(name="some").data) < len(offsets) / 2
