import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ragcore import InvalidInput
from ragcore.index.filters import compile_filter

seeded = settings(derandomize=True, max_examples=150, deadline=None)
keys, numbers = st.sampled_from(["week", "chapter"]), st.integers(0, 3)
conditions = (
    numbers | st.lists(numbers) | st.dictionaries(st.sampled_from(["gt", "gte", "lt", "lte"]), numbers, min_size=1)
)
filters = st.dictionaries(keys, conditions)
anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["week", "and", "or", "not", "lt"]), inner),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("spec", "passes"),
    [
        ({"week": 5}, True),
        ({"week": "5", "subject": "MATHS"}, True),
        ({"week": [4, 6]}, False),
        ({"week": {"gt": 4, "lte": 5}}, True),
        ({"week": {"lt": 10}}, True),
        ({"week": {"not": 5}}, False),
        ({"chapter": {"lt": 10}}, False),
        ({"tags": "exam"}, True),
        ({"or": [{"week": 1}, {"not": {"subject": "art"}}]}, True),
    ],
)
def test_what_a_filter_lets_through(spec, passes):
    assert compile_filter(spec)({"week": "5", "subject": "Maths", "tags": ["exam", "lab"]}) is passes


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ([], "must be an object"),
        ({"week": {"under": 3}}, "takes gt, gte, lt and lte"),
        ({"lte": 3}, "belongs under a key"),
        ({"or": {}}, "takes a list"),
        ({"week": None}, "takes text, numbers"),
        ({"week": list(range(500))}, "at most 200"),
    ],
)
def test_a_malformed_filter_names_its_fault(spec, cause):
    with pytest.raises(InvalidInput, match=cause):
        compile_filter(spec)


@seeded
@given(filters, filters, st.dictionaries(keys, numbers))
def test_and_or_and_not_do_as_they_say(one, other, metadata):
    first, second = compile_filter(one)(metadata), compile_filter(other)(metadata)
    assert compile_filter({"and": [one, other]})(metadata) == (first and second)
    assert compile_filter({"or": [one, other]})(metadata) == (first or second)
    assert compile_filter({"not": one})(metadata) != first


@seeded
@given(anything, anything)
def test_any_value_is_a_filter_or_our_own_error(spec, stored):
    try:
        test = compile_filter(spec)
    except InvalidInput:
        return
    assert test({"week": stored}) in (True, False)
