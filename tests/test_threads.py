import threading

import pytest

from whomto.threads import in_parallel, sparing_a_core


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("WHOMTO_THREADS", "2")


def test_nested_work_comes_back_in_order_from_no_more_threads():
    seen = set()

    def product(pair):
        seen.add(threading.get_ident())
        return pair[0] * pair[1]

    def row(a):
        return list(in_parallel(product, [(a, b) for b in range(50)]))

    assert list(in_parallel(row, range(20))) == [[a * b for b in range(50)] for a in range(20)]
    assert len(seen) <= 2


def test_a_thread_that_has_finished_helps_with_nested_work():
    both = threading.Barrier(2, timeout=10)
    found = in_parallel(lambda count: sorted(in_parallel(lambda _: both.wait(), range(count))), [2, 0])
    assert list(found) == [[0, 1], []]


def test_an_error_in_nested_work_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(lambda a: list(in_parallel(lambda b: a / b, [2, 1, 0])), range(4)))


def test_a_spared_core_is_not_used():
    def threads():
        return set(in_parallel(lambda _: threading.get_ident(), range(4)))

    with sparing_a_core():
        assert threads() == {threading.get_ident()}
    assert threading.get_ident() not in threads()
