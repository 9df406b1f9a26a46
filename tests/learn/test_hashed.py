import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shallowcode.learn.hashed import HashTable

# Multiples of 2^42 all want one slot.
hashes = st.integers(-(2**63), 2**63 - 1) | st.integers(0, 20).map(lambda number: number << 42)


@given(st.lists(st.lists(hashes)), st.lists(hashes))
def test_it_answers_as_a_dictionary_does(added, asked):
    table, plain = HashTable(), {}
    for some in added:
        numbered = {hashed: len(plain) + at for at, hashed in enumerate(some)}
        table.put(np.array(list(numbered), np.int64), np.array(list(numbered.values()), np.int64))
        plain |= numbered
    asked = [*asked, *plain]
    assert table.get(np.array(asked, np.int64)).tolist() == [plain.get(hashed, -1) for hashed in asked]


def test_it_keeps_everything_as_it_grows():
    table, every = HashTable(), np.random.default_rng(0).integers(2**62, size=20_000)
    for numbers in np.split(np.arange(len(every)), [300, 600, 601, 9000]):
        table.put(every[numbers], numbers)
    assert table.get(every).tolist() == list(range(len(every)))
