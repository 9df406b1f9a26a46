from bisect import bisect_left

import pytest

from shallowcode.learn.packed import Packed, pack


@pytest.mark.parametrize("size", [1, 32, 33, 100])
def test_a_place_is_found_as_in_a_list(tmp_path, size):
    strings = sorted(f"é{number}" for number in range(0, 2 * size, 2))
    pack(strings, tmp_path, "strings")
    packed, wanted = Packed(tmp_path, "strings"), ["", "ü", *(f"é{number}" for number in range(2 * size))]
    assert list(packed) == strings
    assert list(map(packed.place_of, wanted)) == [bisect_left(strings, string) for string in wanted]
