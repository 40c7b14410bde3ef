import pytest

from tests.support.repos import opcritic, opcritic_json
from tests.support.tiling import TILING, definition, demo_files

BODY = """int64_t used = std::min(cores, total);
data->perCore = total / used;
context->SetTilingKey(*context->GetAttrs()->GetInt(0));
context->SetBlockDim(used);"""


@pytest.fixture
def probe(repo):
    files = demo_files(BODY, definition=definition('this->Attr("mode").AttrType(OPTIONAL).Int(0);'))
    repo.commit({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()})
    return ("probe", "--repo", repo.path)


def test_the_table_marks_the_inputs_that_fail(probe):
    lines = [" ".join(line.split()) for line in opcritic(*probe, "demo").stdout.splitlines()]
    assert "float32 [96, 160] (ascend950, 64 cores) key 0, 64 blocks" in lines
    assert "! int32 [0, 160] (ascend950, 64 cores) divides by zero (`used`) at `demo_tiling.cpp:11`" in lines


@pytest.mark.parametrize("shape", ["2,3,4", "[2, 3, 4]", "2x3x4", "（2，3，4）"])
def test_a_single_run_takes_a_shape_as_people_type_it(probe, shape):
    (run,) = opcritic_json(*probe, "demo/", "--shape", shape, "--dtype", "INT32", "--attr", "Mode=3", "--chip", "950")[
        "runs"
    ]
    assert run["input"] == "int32 [2, 3, 4], mode=3 (ascend950, 64 cores)"
    assert (run["key"], run["blocks"], run["data"]) == (3, 24, {"perCore": 1})


def test_a_single_run_names_the_line_that_faults(probe):
    (run,) = opcritic_json(*probe, TILING, "--shape", "2,0")["runs"]
    assert (run["status"], run["proof"]) == ("fault", True)
    assert run["faults"] == [{"kind": "division", "path": TILING, "line": 11}]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["elsewhere"], "is not in an operator"),
        (["demo", "--shape", "2,-1"], "is no shape"),
        (["demo", "--shape", "2", "--shape", "3"], "2 shapes were given"),
        (["demo", "--dtype", "float33"], "is no dtype"),
        (["demo", "--attr", "axis=0"], "it has mode"),
        (["demo", "--attr", "mode=fast"], "is not like its usual value"),
        (["demo", "--chip", "910b"], "it has one for ascend950"),
    ],
)
def test_bad_input_is_one_line(probe, arguments, cause):
    result = opcritic(*probe, *arguments)
    assert result.returncode == 2
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
