import pytest

from bot.syntax.flow import always_exits, always_returns, assignments, conditions_at, is_stale
from bot.syntax.nodes import text
from bot.syntax.status import returns_failure
from tests.support.code import parsed


def _function(body):
    file = parsed(f"int F() {{\n{body}\n}}")
    return file, file.functions[0].body


@pytest.mark.parametrize(
    ("body", "known"),
    [
        ("if (a && !b) { Here(); }", {"a": True, "b": False}),
        ("if (a && b) {} else { Here(); }", {"a && b": False}),
        ("if (a || b) { return 1; } Here();", {"a": False, "b": False}),
        ("if (a) { return 1; } else if (b) { return 2; } Here();", {"a": False, "b": False}),
        ("if (a) { Log(); } else if (b) { return 2; } Here();", {}),
        ("if (a) { Log(); } else { throw 1; } Here();", {"a": True}),
        ("CHECK_RET(a > 0, 1); Here();", {"a > 0": True}),
        ("do { if (unlikely(a)) { return 1; } } while (0); Here();", {"a": False}),
        ("do { if (a) { break; } } while (0); Here();", {}),
        ("for (; i < n; ++i) { if (a) { continue; } Here(); }", {"a": False, "i < n": True}),
        ("x = a ? 0 : b && Here();", {"a": False, "b": True}),
        ('ASSERT(a) << "why"; Here();', {"a": True}),
        ("Here(); if (a) { return 1; }", {}),
        ("#if A\nif (a) { return 1; }\n#else\nHere();\n#endif", {}),
    ],
)
def test_what_is_known_at_a_node(body, known):
    file, _ = _function(body)

    assert {text(condition.node): condition.holds for condition in conditions_at(file.calls("Here")[0])} == known


@pytest.mark.parametrize(
    ("rest", "stale"),
    [("Here(); n = 0;", False), ("n /= 2; Here();", True), ("while (More()) { Here(); --n; }", True)],
)
def test_an_assignment_makes_a_condition_stale(rest, stale):
    file, _ = _function(f"n = Count(); if (n == 0) {{ return 1; }} {rest}")
    (here,) = file.calls("Here")

    assert is_stale(file, conditions_at(here)[-1], here) == stale


@pytest.mark.parametrize(
    ("body", "exits", "returns"),
    [
        ("if (a) { return 1; } else { throw 2; }", True, True),
        ("if (a) { return 1; }", False, False),
        ("Log(); break;", True, False),
        ("while (true) { Poll(); }", True, True),
        ("for (;;) { if (a) { break; } }", False, False),
        ("switch (a) { case 1: default: return 1; }", True, True),
        ("switch (a) { case 1: return 1; }", False, False),
        ("try { return 1; } catch (...) { Log(); }", False, False),
        ("#if A\nreturn 1;\n#else\nabort();\n#endif", True, True),
    ],
)
def test_whether_a_block_exits(body, exits, returns):
    _, block = _function(body)

    assert (always_exits(block), always_returns(block)) == (exits, returns)


@pytest.mark.parametrize(
    ("body", "fails"),
    [
        ("return ge::GRAPH_FAILED;", True),
        ("return nullptr;", True),
        ('OP_LOGE("Blend", "bad"); return;', True),
        ("return ACLNN_SUCCESS;", False),
        ("return rows;", False),
    ],
)
def test_whether_an_exit_is_a_failure(body, fails):
    assert returns_failure(_function(body)[1]) == fails


def test_every_kind_of_write_is_an_assignment():
    file, block = _function("int n{1}; this->n += 2; n++; Read(&n); Use(n); other.n = 3;")

    writes = [(write.operator, text(write.value)) for write in assignments(file, "n", block)]

    assert writes == [("=", "1"), ("+=", "2"), ("++", ""), ("&", "")]
