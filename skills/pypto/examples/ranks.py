import pypto as pto

CUBE = (4, 8, 16)


@pto.frontend.jit
def scale_rows(scores: pto.Tensor([16, 32], pto.DT_FP32), out: pto.Tensor([16, 32], pto.DT_FP32)):
    for row in pto.loop(16):
        scaled = pto.exp(scores[row, :]) * 0.5
        pto.assemble(scaled, [row, 0], out)  # expect: pypto-rank-mismatch


@pto.frontend.jit
def copy_planes(cube: pto.Tensor(CUBE, pto.DT_FP16), out: pto.Tensor[CUBE, pto.DT_FP16]):
    for plane, _ in pto.loop_unroll(0, 4, 1, unroll_list=[1]):
        out[plane:plane + 1, :, :] = cube[plane]  # expect: pypto-rank-mismatch


@pto.frontend.jit
def total_rows(scores: pto.Tensor([16, 32], pto.DT_FP32), totals: pto.Tensor([16, 1], pto.DT_FP32)):
    totals.assemble(scores.sum(-1), [0, 0])  # expect: pypto-rank-mismatch


@pto.frontend.jit
def short_offsets(tile: pto.Tensor([4, 4], pto.DT_FP32), out: pto.Tensor([8, 8], pto.DT_FP32)):
    pto.assemble([(tile, [0, 0]), (tile, [4])], out)  # expect: pypto-rank-mismatch
