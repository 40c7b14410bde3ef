import pytest

from bot.operators.dtype_prose import dtypes_affirmed, lists_in_cell, lists_in_prose
from bot.operators.dtypes import DTYPE_NUMBERS, dtype_meant, dtype_named
from tests.support.operators import passage


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("ge::DT_BF16", "BF16"),
        ("op::DataType::DT_FLOAT", "FLOAT"),
        ("bfloat16", "BF16"),
        ("FLOAT32", "FLOAT"),
        ("FlOAT64", "DOUBLE"),
        ("int64_t", "INT64"),
        ("ACL_FLOAT16", "FLOAT16"),
        ("DT_FP8_E4M3FN", "FLOAT8_E4M3FN"),
        ("ND", None),
    ],
)
def test_spellings_have_one_name(spelling, name):
    assert dtype_named(spelling) == name


def test_numbers_skip_the_unused_one():
    assert [DTYPE_NUMBERS[name] for name in ("UINT8", "INT16", "BF16", "FLOAT4_E2M1")] == [4, 6, 27, 40]


@pytest.mark.parametrize(("word", "meant"), [("UIN8", "UINT8"), ("FLAOT16", "FLOAT16"), ("INT", None), ("shape", None)])
def test_slips_are_told_from_other_words(word, meant):
    assert dtype_meant(word) == meant


@pytest.mark.parametrize(
    ("text", "dtypes", "closed"),
    [
        ("数据类型支持FLOAT、INT8，BOOL, 数据格式支持ND", {"FLOAT", "INT8", "BOOL"}, True),
        ("数据类型支持FLOAT、\n * BFLOAT16（仅新芯片）和INT8。", {"FLOAT", "BF16", "INT8"}, True),
        ("Must be one of the following types:\n* float16, or int32. \\n", {"FLOAT16", "INT32"}, True),
        ("数据类型支持FLOAT、INT8等", {"FLOAT", "INT8"}, False),
        ("数据类型支持FLOAT、整型", {"FLOAT"}, False),
        ("支持BOOL转换的数据类型", {"BOOL"}, False),
        ("输出一个数据类型为BOOL的Tensor", {"BOOL"}, False),
    ],
)
def test_lists_in_prose(text, dtypes, closed):
    (found,) = lists_in_prose(passage(text))
    assert (found.dtypes, found.closed) == (dtypes, closed)


@pytest.mark.parametrize(
    "text",
    ["不支持BFLOAT16", "当数据类型为INT8时", "other的数据类型支持INT8", "when the type is int8", "数据类型与self一致"],
)
def test_other_sentences_list_nothing(text):
    assert lists_in_prose(passage(text)) == []


def test_a_cell_counts_only_if_it_is_a_list():
    assert [found.dtypes for found in lists_in_cell(passage("<span>FLOAT、<br>`INT8`</span>。"))] == [{"FLOAT", "INT8"}]
    assert lists_in_cell(passage("FLOAT时与x一致")) == []


def test_a_denial_affirms_nothing():
    assert dtypes_affirmed(["旧芯片不支持BFLOAT16。新芯片还支持INT8。"]) == {"INT8"}


@pytest.mark.parametrize(
    ("text", "extra", "missing", "corrected"),
    [
        (" * 支持FLOAT、INT8。", {"INT8"}, {"BF16"}, " * 支持FLOAT、BFLOAT16。"),
        ("types: int8, float32.", {"INT8"}, {"BOOL"}, "types: float32, bool."),
        (" * 支持FLOAT、INT8、\n * INT16、BOOL。", {"INT8", "INT16"}, set(), " * 支持FLOAT、\n * BOOL。"),
        ("types: DT_INT8, DT_FLOAT", set(), {"BF16"}, "types: DT_INT8, DT_FLOAT, DT_BF16"),
        ("支持FLOAT（仅新芯片）、INT8", {"FLOAT"}, set(), None),
        ("支持FLOAT", {"FLOAT"}, set(), None),
    ],
)
def test_a_correction_keeps_the_style(text, extra, missing, corrected):
    (found,) = lists_in_prose(passage(text))
    assert found.corrected(frozenset(extra), frozenset(missing)) == corrected
