"""Each judge on a correct kernel that is spoilt in one place."""

import pytest

from bot.probe.kernel.judges.panel import faults_in
from bot.probe.kernel.launch import GLANCE
from tests.support.kernels import KERNEL, TILES, TILING, edited, faults, launcher_of, ramp_files

PING_PONG = """
    auto a = scratch.Get<T>();
    SetFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);
    for (int64_t done = 0; done < length; done += 256) {
        DataCopyExtParams extent{1, static_cast<uint32_t>((length - done < 256 ? length - done : 256) * 4), 0, 0, 0};
        WaitFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);
        DataCopyPad(a, xGm[done], extent, {});
        SetFlag<HardEvent::MTE2_V>(EVENT_ID0); WaitFlag<HardEvent::MTE2_V>(EVENT_ID0);
        Abs(a, a, 256);
        SetFlag<HardEvent::V_MTE3>(EVENT_ID0); WaitFlag<HardEvent::V_MTE3>(EVENT_ID0);
        DataCopyPad(yGm[done], a, extent);
        SetFlag<HardEvent::MTE3_MTE2>(EVENT_ID0);
    }
    WaitFlag<HardEvent::MTE3_MTE2>(EVENT_ID0); // the last
"""
EXCHANGE = "spareGm.SetValue(GetBlockIdx(), 1); SyncAll(); T first = spareGm.GetValue(0);" + TILES


def kinds(found):
    """A question mark stands for a fault that is not conclusive."""
    return {fault.kind + "?" * (not fault.is_conclusive) for fault in found}


@pytest.mark.parametrize("body", [TILES, PING_PONG, EXCHANGE])
@pytest.mark.parametrize("size", [4, 4001, 4096])
def test_correct_kernels_have_no_fault(body, size):
    assert not faults(body, size=size)


@pytest.mark.parametrize(
    ("body", "old", "new", "expected"),
    [
        (TILES, "for (", "pipe.InitBuffer(scratch, 190 * 1024); for (", {"capacity"}),
        (TILES, "for (", "pipe.InitBuffer(scratch, 184 * 1024); for (", {"capacity?"}),
        (TILES, "Abs(b, a, count)", "Abs(b, a, count); Duplicate(a, 0, 300)", {"buffer overrun"}),
        (TILES, "Abs(b, a, count)", "Abs(b, a, count); Abs(a, a[1], 8)", {"misaligned"}),
        (TILES, "xGm[done]", "xGm[done + 256]", {"tensor overrun", "unread?"}),
        (TILES, "yGm[done], b, extent", "yGm[done], b, {1, (count + 7) / 8 * 32, 0, 0, 0}", {"tensor overrun?"}),
        (TILES, "for (", "spareGm.SetValue(400 + GetBlockIdx(), 0); for (", {"workspace overrun"}),
        (TILES, "DataCopyPad(yGm[done], b, extent)", "DataCopy(yGm[done], b, count)", {"unwritten"}),
        (TILES, "Abs(b, a, count)", "Abs(b, a, count / 2)", {"undefined"}),
        (TILES, "uint32_t count", "uint8_t count", {"truncated"}),
        (TILES, "in.FreeTensor(a);", "", {"queue"}),
        (TILES, "out.EnQue(b);", "", {"queue"}),
        (TILES, "in.FreeTensor(a);", "in.FreeTensor(a); in.FreeTensor(a);", {"queue?"}),
        (TILES, "in.EnQue(a);\n        a = in.DeQue<T>();", "", {"pipe race"}),
        (TILES, "done += 256", "done += 256 / (data.total / 10000)", {"division"}),
        (PING_PONG, "SetFlag<HardEvent::V_MTE3>(EVENT_ID0); Wait", "Wait", {"never set", "pipe race"}),
        (PING_PONG, "WaitFlag<HardEvent::MTE3_MTE2>(EVENT_ID0); // the last", "", {"left set"}),
        (PING_PONG, "MTE3_MTE2", "V_MTE2", {"pipe race"}),
        (EXCHANGE, "SyncAll();", "if (GetBlockIdx() < 3) { SyncAll(); }", {"barrier"}),
        (EXCHANGE, "SyncAll();", "", {"core race?"}),
        (EXCHANGE, "SetValue(GetBlockIdx(), 1)", "SetValue(0, 1)", {"written twice?"}),
    ],
)
def test_a_spoilt_kernel_shows_its_fault(body, old, new, expected):
    found = kinds(faults(edited(body, old, new)))
    assert expected <= found
    assert all(kind.endswith("?") or kind == "unwritten" for kind in found - expected)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Abs(b, a, count)", "Abs(b, a, 256)"),
        ("Abs(b, a, count)", "Abs(b, a, count); int64_t unused = length / (data.total - data.total)"),
        ("Abs(b, a, count)", "Abs(b, a, count); uint32_t hash = (count + 3) * 2654435761u"),
        ("Abs(b, a, count)", "Abs(b, a, count); if (a.GetValue(0) > 0) { Duplicate(b, 0, 9000); }"),
        (
            "Abs(b, a, count)",
            "int64_t wide = count - (count + 1); int32_t back = wide; Abs(b, a, back < 0 ? count : 8)",
        ),
        ("Abs(b, a, count)", "Mystery(b, a, count)"),
        ("in.EnQue(a);\n        a = in.DeQue<T>();", "PipeBarrier<PIPE_ALL>();"),
        ("in.EnQue(a);\n        a = in.DeQue<T>();", "T first = a.GetValue(0);"),
        ("in.EnQue(a);\n        a = in.DeQue<T>();", "WaitSomehow();"),
        ("yGm[done], b", "yGm[static_cast<int64_t>(a.GetValue(0))], b"),
        (
            "for (",
            "spareGm.SetValue(GetBlockIdx(), 1); while (spareGm.GetValue((GetBlockIdx() + 1) % 4) == 0) {} for (",
        ),
        ("for (", "spareGm.SetValue(GetBlockIdx(), 1); spareGm.GetValue(static_cast<int>(xGm.GetValue(0))); for ("),
    ],
)
def test_what_correct_kernels_do_is_no_fault(old, new):
    assert not faults(edited(TILES, old, new))


def test_a_fault_names_the_core_the_tile_and_the_bytes():
    (fault,) = [
        found for found in faults(edited(TILES, "yGm[done], b", "yGm[done + 200], b")) if found.kind == "tensor overrun"
    ]
    assert fault.account.en == "On core 3, tile 4, `DataCopyPad` writes bytes [15884, 16804) of `y`, which has 16,004."


@pytest.mark.parametrize(("call", "expected"), [("Exp(b, a, count)", {"dtype"}), ("DataCopy(b, a, 256)", set())])
def test_another_dtype_counts_only_under_arithmetic(call, expected):
    files = ramp_files(edited(TILES, "Abs(b, a, count)", call))
    files[KERNEL] = edited(files[KERNEL], "DTYPE_X", "half")
    launcher = launcher_of(files, dtype="BF16")
    assert kinds(faults_in(launcher, launcher.launch())) == expected


@pytest.mark.parametrize(
    ("fields", "is_misread"), [("int64_t share; int64_t total;", True), ("int64_t total; int64_t share; int x;", False)]
)
def test_the_tiling_data_is_read_by_offset(fields, is_misread):
    files = ramp_files(before=f"struct Own {{ {fields} }};")
    files[KERNEL] = edited(files[KERNEL], "GET_TILING_DATA(", "GET_TILING_DATA_WITH_STRUCT(Own, ")
    launcher = launcher_of(files)
    assert ("struct" in kinds(faults_in(launcher, launcher.launch()))) == is_misread


def test_the_first_tiles_of_a_vast_tensor_show_a_narrow_offset():
    files = ramp_files()
    files[KERNEL] = edited(files[KERNEL], "int64_t start", "uint32_t start")
    launcher = launcher_of(files, size=2**33, effort=GLANCE)
    assert "truncated" in kinds(faults_in(launcher, launcher.launch()))
    assert launcher.steps < 10 * GLANCE.core


@pytest.mark.parametrize(("barrier", "expected"), [("asc_syncthreads();", False), ("", True)])
def test_threads_that_share_memory_need_a_barrier(barrier, expected):
    before = f"__simt_vf__ void Share(__ubuf__ float* s) {{ s[threadIdx.x] = 1; {barrier} float first = s[0]; }}"
    body = "asc_vf_call<Share>(dim3(64), (__ubuf__ float*)scratch.Get<float>().GetPhyAddr());"
    assert ("thread race?" in kinds(faults(body, before, "ascend950"))) == expected


def test_a_fault_inside_a_helper_of_the_api_is_placed_at_its_call():
    body = """auto* p = (__ubuf__ float*)scratch.Get<float>().GetPhyAddr(); Reg::RegTensor<float> r;
        __VEC_SCOPE__ { auto m = Reg::CreateMask<float>(); StoreOneTensorForDtypeT(p, r, m, 1024); }"""
    found = [fault for fault in faults(body, chip="ascend950") if fault.kind == "buffer overrun"]
    assert [fault.place.path for fault in found] == [KERNEL]


def test_a_copy_by_dimensions_may_start_between_two_blocks():
    body = "NdDmaParams<float, 1> n{{{1}, {1}, {3}}, 0}; DataCopy<float, 1>(scratch.Get<float>()[1], xGm, n);"
    assert not faults(body + TILES, chip="ascend950")


@pytest.mark.parametrize("start", ["&(sizes[0])", "&sizes[0]", "sizes.data()", "&sizes.front()"])
def test_an_array_field_is_not_cut_to_the_element_that_its_setter_is_pointed_at(start):
    files = ramp_files(edited(TILES, "done += 256", "done += 512 / data.sizes[1]"))
    tiling = edited(files[TILING], "END_TILING", "TILING_DATA_FIELD_DEF_ARR(int64_t, 2, sizes);\nEND_TILING")
    filled = f"std::array<int64_t, 2> sizes{{1, 2}}; data.set_sizes({start}); data.set_total("
    launcher = launcher_of({**files, TILING: edited(tiling, "data.set_total(", filled)})
    assert not [fault for fault in faults_in(launcher, launcher.launch()) if fault.is_conclusive]


def test_a_negative_step_that_wraps_an_unsigned_offset_back_is_meant():
    stepped = "int32_t back = -1; uint32_t step = back; uint32_t at = done + 1; at = at + step; DataCopyPad(yGm[at],"
    assert not faults(edited(TILES, "DataCopyPad(yGm[done],", stepped))


PAIR = """
    TBuf<TPosition::VECCALC> first, second; pipe.InitBuffer(first, 256); pipe.InitBuffer(second, 1024);
    auto p = first.Get<float>(), q = second.Get<float>(), r = scratch.Get<float>();
"""
WRITE_BACK = """Duplicate(q, 1, 64); auto* at = (__ubuf__ float*)p.GetPhyAddr() + 32; Reg::RegTensor<float> v;
    __VEC_SCOPE__ { auto m = Reg::CreateMask<float>(); Reg::LoadAlign(v, at); Reg::StoreAlign(at, v, m); }
    Abs(r, q, 64);"""


@pytest.mark.parametrize(
    ("calls", "is_harmful"),
    [
        ("Duplicate(q, 1, 64); Duplicate(p, 0, 128); Abs(r, q, 64);", True),
        ("Duplicate(p, 0, 128); Duplicate(q, 1, 64); Abs(r, p, 128);", True),
        ("Duplicate(p, 0, 128); DataCopy(q, xGm, 64);", True),
        ("Duplicate(p, 0, 128); Abs(r, p, 128);", False),
        ("Duplicate(p, 0, 128); Duplicate(q, 1, 64); Abs(r, q, 64);", False),
        ("Duplicate(p, 0, 80); Duplicate(q, 1, 64); Abs(r, p, 80);", False),
        (WRITE_BACK, False),
    ],
)
def test_an_overrun_is_conclusive_where_it_meets_the_next_buffers_data(calls, is_harmful):
    (fault,) = [found for found in faults(PAIR + calls + TILES, chip="ascend950") if found.kind == "buffer overrun"]
    assert fault.is_conclusive == is_harmful
    assert any("`second`" in note.en for _, note in fault.related) == is_harmful


@pytest.mark.parametrize(("between", "expected"), [("", {"pipe race"}), ("GetSpr<SpecialPurposeReg::AR>();", set())])
def test_reading_a_vector_result_waits_for_the_vector_pipe(between, expected):
    body = f"auto s = scratch.Get<float>(); Abs(s[64], s, 64); {between} DataCopy(s, xGm, 64);"
    assert kinds(faults(body + TILES, chip="ascend950")) == expected


@pytest.mark.parametrize(("chip", "expected"), [("ascend910b", set()), ("ascend950", {"pipe race"})])
def test_a_reduction_waits_for_its_own_result_on_older_chips(chip, expected):
    body = "auto s = scratch.Get<float>(); ReduceSum(s, s[64], s[512], 64); DataCopy(spareGm[GetBlockIdx() * 8], s, 8);"
    assert kinds(faults(body + TILES, chip=chip)) == expected


@pytest.mark.parametrize(("count", "expected"), [(0, set()), (8, {"pipe race"})])
def test_a_load_of_no_elements_races_with_nothing(count, expected):
    body = f"""auto s = scratch.Get<float>(); auto* at = (__ubuf__ float*)s.GetPhyAddr(); Reg::RegTensor<float> v;
        __VEC_SCOPE__ {{ Reg::UnalignReg u; Reg::DataCopyUnAlign(v, u, at, {count}); }} DataCopy(s, xGm, 64);"""
    assert kinds(faults(body + TILES, chip="ascend950")) == expected


def test_a_race_is_found_however_much_work_lies_between_its_two_calls():
    work = "Abs(s[512], s[512], 64);" * 100
    body = f"auto s = scratch.Get<float>(); Abs(s[64], s, 64); {work} DataCopy(s, xGm, 64);"
    assert kinds(faults(body + TILES, chip="ascend950")) == {"pipe race"}


def test_numbers_that_wrap_on_purpose_hide_no_narrow_count():
    hashes = "".join(f"uint32_t hash{n} = 2654435761u; hash{n} *= {n + 1000}u;\n" for n in range(5))
    assert "truncated" in kinds(faults(hashes + edited(TILES, "uint32_t count", "uint8_t count")))
