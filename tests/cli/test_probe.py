import pytest

from tests.support.repos import opcritic, opcritic_json
from tests.support.tiling import TILING, definition, demo_files, infershape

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
        (["demo", "--shape", "2,-3"], "is no shape"),
        (["demo", "--shape", f"2,{' ' * 2000}3"], "past the limit"),
        (["demo", "--shape", "2,-1"], "registers none"),
        (["demo", "--shape", "z=2"], "it has x, y"),
        (["demo", "--shape", "x=none"], "x cannot be left out"),
        (["demo", "--layout", "NXYZ"], "is no format"),
        (["demo", "--reach", "demo_tiling.cpp"], "is no line"),
        (["demo", "--reach", "other.cpp:3"], "has no file named"),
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


PORTS = """
this->Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_INT32});
this->Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32});
this->Input("limits").ParamType(OPTIONAL).ValueDepend(OPTIONAL).DataType({ge::DT_INT64, ge::DT_INT64});"""
READS_PORTS = """auto bias = context->GetOptionalInputShape(1);
auto limits = context->GetOptionalInputTensor(3);
if (bias != nullptr && bias->GetStorageShape().GetDim(0) > 99) { return ge::GRAPH_FAILED; }
data->total = limits == nullptr ? total : limits->GetData<int64_t>()[1];
data->perCore = context->GetInputDesc(0)->GetStorageFormat() == ge::FORMAT_NCHW;
if (total % 1000 == 777) {
    data->perCore = 5;
}
context->SetBlockDim(context->GetIrInputInstanceInfo(2)->GetInstanceNum());"""


@pytest.fixture
def rich(repo):
    repo.commit(demo_files(READS_PORTS, definition=definition(PORTS), infershape=infershape("*y = *x;")))
    return ("probe", "--repo", repo.path, "demo")


def test_lists_constants_and_formats_can_be_typed(rich):
    parts = ["--shape", "parts=4"] * 3
    (run,) = opcritic_json(*rich, "--shape", "x=1,2,3,4", *parts, "--attr", "limits=7,9", "--layout", "x=nchw")["runs"]
    assert (run["blocks"], run["data"], run["outputs"]) == (3, {"total": 9, "perCore": 1}, [[1, 2, 3, 4]])


def test_a_refusal_names_its_condition(rich):
    (run,) = opcritic_json(*rich, "--shape", "bias=100")["runs"]
    assert run["rejected_by"]["line"] == 12
    assert "GetDim(0) > 99" in run["summary"]


def test_unknown_sizes_go_to_shape_inference(rich):
    assert "shape inference gives [-1, 8]" in opcritic(*rich, "--shape=-1,8").stdout


def test_an_input_is_found_for_a_line(rich):
    (run,) = opcritic_json(*rich, "--reach", "demo_tiling.cpp:16")["runs"]
    assert run["data"]["perCore"] == 5
    assert "No legal input" in opcritic(*rich, "--reach", "demo_tiling.cpp:1").stdout


def test_the_kernel_is_not_launched_on_outputs_that_are_only_guessed(repo):
    repo.commit(demo_files(READS_PORTS, definition=definition(PORTS), infershape=infershape("*y = SdkShape(*x);")))
    probe = ("probe", "--repo", repo.path, "demo", "--kernel", "--shape", "x=7,9")
    assert "cannot be inferred" in opcritic(*probe).stdout
    assert "cannot be inferred" not in opcritic(*probe, "--shape", "y=7").stdout


def test_an_entry_that_the_input_does_not_fit_is_left_out(repo):
    files = demo_files("context->SetBlockDim(1);")
    repo.commit(files | {TILING: files[TILING] + "IMPL_OP_OPTILING(Undefined).Tiling(DemoTiling);"})
    runs = opcritic_json("probe", "--repo", repo.path, "demo", "--shape", "4")["runs"]
    assert [run["operator"] for run in runs] == ["Demo"]
