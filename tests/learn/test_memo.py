import weakref

from shallowcode.learn.memo import Memo, remembered


def test_a_value_is_worked_out_once_until_the_memo_is_full():
    asked = []
    memo = Memo(lambda key: asked.append(key) or 2 * key, 2)
    assert [memo[key] for key in (1, 2, 1, 3, 3, 1)] == [2, 4, 2, 6, 6, 2]
    assert asked == [1, 2, 3, 1]
    assert len(memo) == 2


def test_each_object_remembers_its_answers_and_is_freed_at_once():
    class Counter:
        calls = 0

        @remembered
        def ask(self, question):
            self.calls += 1
            return self.calls

    one, other = Counter(), Counter()
    assert [one.ask("a"), one.ask("b"), one.ask("a"), other.ask("b")] == [1, 2, 1, 1]
    reference = weakref.ref(one)
    del one
    assert reference() is None
