import pypto


@pypto.frontend.jit
def unrolled(scores: pypto.Tensor([16, 32], pypto.DT_FP32), out: pypto.Tensor([16, 32], pypto.DT_FP32)):
    for row, count in pypto.loop_unroll(0, 16, 1, unroll_list=[8, 2, 1]):
        pypto.assemble(pypto.exp(scores[row:row + count, :]), [row, 0], out)


@pypto.frontend.jit
def restored(scores: pypto.Tensor([16, 32], pypto.DT_FP32), out: pypto.Tensor([16, 32], pypto.DT_FP32), wide: bool):
    for row in pypto.loop(16):
        values = scores[row, :]
        out[row, :] = values
        pypto.assemble(pypto.unsqueeze(values, 0), [row, 0], out)
        pypto.assemble(values.reshape([1, 32]), [row, 0], out)
        pypto.assemble(values + scores[0:1, :], [row, 0], out)
        pypto.assemble(widen(values), [row, 0], out)
        pypto.assemble(pypto.sum(scores, -1, keepdim=True), [0, 0], out)
        if wide:
            values = values.unsqueeze(0)
        pypto.assemble(values, [row, 0], out)


@pypto.frontend.jit
def any_rank(scores: pypto.Tensor([pypto.DYNAMIC, ...], pypto.DT_FP32), other: pypto.Tensor([], pypto.DT_FP32), out):
    pypto.assemble(scores[0, :], [0, 0], out)
    pypto.assemble(other, [0, 0, 0], out)
